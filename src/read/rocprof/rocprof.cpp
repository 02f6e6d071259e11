#include "read/rocprof/rocprof.hpp"

#include <filesystem>

#include "base/text.hpp"
#include "read/gpu_job/assembly.hpp"
#include "read/rocprof/results_file.hpp"

namespace ranksight::rocprof {
namespace {

constexpr Flaw unaligned_hosts{
    "unaligned_clocks", "",
    "rocprofv3 counts time from the start of each host, so the hosts are taken to have begun the job together"};

bool is_results(const Input& input) {
  const std::string_view head = trimmed(without_byte_order_mark(input.head()));
  return head.starts_with('{') && trimmed(head.substr(1)).starts_with('"' + std::string(root_key) + '"');
}

// Names each file's clock, and returns what brings its times to the clock of the first file. Older versions name no
// host, but put the files of each into a folder.
std::vector<Time> align_hosts(std::span<gpu_job::ProfiledFile> files, Diagnostics& diagnostics) {
  std::vector<Metadata> heads(files.size());
  parallel_for(files.size(), [&](std::size_t index) { heads[index] = peek_at_metadata(*files[index].input); });
  std::map<std::string, std::optional<Time>> starts;
  for (std::size_t index = 0; index < files.size(); ++index) {
    const Metadata& head = heads[index];
    gpu_job::ProfiledFile& file = files[index];
    file.clock = head.host.empty() ? std::filesystem::path(file.input->path()).parent_path().string() : head.host;
    if (std::optional<Time>& start = starts[file.clock]; head.began && (!start || head.began < start))
      start = head.began;
  }
  if (starts.size() > 1) diagnostics.note(unaligned_hosts);
  const std::optional<Time> first = starts[files.front().clock];
  std::vector<Time> shifts;
  for (const gpu_job::ProfiledFile& file : files) {
    const std::optional<Time> own = starts[file.clock];
    shifts.push_back(first && own ? *first - *own : 0);
  }
  return shifts;
}

void read_processes(std::span<const Input> inputs, Reading& reading) {
  std::vector<gpu_job::ProfiledFile> files;
  for (const Input& input : inputs) files.push_back({.input = &input});
  const std::vector<Time> shifts = align_hosts(files, reading.trace.diagnostics);
  LaneSorter sorter(reading);
  parallel_for(files.size(),
               [&](std::size_t index) { read_results(files[index], index, shifts[index], reading, sorter); });
  gpu_job::assemble(files, reading);
  sorter.write_lanes();
}

}  // namespace

const Format format{"rocprof", is_results, read_processes};

}  // namespace ranksight::rocprof
