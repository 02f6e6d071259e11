#include "read/nsight/nsight.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "read/gpu_job/assembly.hpp"
#include "read/nsight/cuda.hpp"
#include "read/nsight/mpi_calls.hpp"
#include "read/nsight/nvtx.hpp"
#include "read/unreadable.hpp"

namespace ranksight::nsight {
namespace {

constexpr std::string_view strings_table = "StringIds";

constexpr Flaw no_start_time{"unaligned_clocks", "file", "without the time at which its session began"};

// The list of tables is usually at the start, but it can be anywhere.
bool is_export(const Input& input) {
  if (!is_sqlite(input)) return false;
  if (input.is_plain()) {
    try {
      return Database(File::open(input.path()), input.name()).has_table(strings_table);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reading it will tell of the damage
    }
  }
  return contains(input.head(), strings_table);
}

// What can be used only once all files are read.
struct Remainder {
  std::vector<CommunicatorRow> communicators;
  MpiShare mpi;
  NcclLog nccl;
};

void read_export(ExportFile& file, MpiLog& mpi, Remainder& remainder) {
  if (!file.database.has_table(strings_table)) {
    throw Error(fmt::format("{}: it has no table {}, so it is no export of Nsight Systems. Export the report again.",
                            file.place().text, strings_table));
  }
  remainder.nccl.learn_schemas(file.database);
  NvtxReader nvtx(file, remainder.nccl);
  nvtx.read();
  read_cuda(file, remainder.nccl);
  remainder.communicators = read_communicators(file);
  remainder.mpi = mpi.read(file);
  read_system_calls(file);
  nvtx.end_open_ranges();
  file.finish();
}

void read_exports(std::span<const Input> inputs, Reading& reading) {
  LaneSorter sorter(reading);
  MpiLog mpi(reading.workspace);
  std::vector<gpu_job::ProfiledFile> files(inputs.size());
  std::vector<Remainder> remainders(inputs.size());
  parallel_for(inputs.size(), [&](std::size_t index) {
    files[index].input = &inputs[index];
    ExportFile file(files[index], index, reading, sorter);
    read_export(file, mpi, remainders[index]);
    if (!file.has_start_time && inputs.size() > 1) reading.trace.diagnostics.note(no_start_time, file.place());
    reading.progress.advance(inputs[index].stored_size());
  });
  gpu_job::assemble(files, reading);

  std::vector<CommunicatorRow> rows;
  NcclGroups groups;
  for (const Remainder& remainder : remainders) {
    rows.insert(rows.end(), remainder.communicators.begin(), remainder.communicators.end());
    remainder.nccl.tell_groups(groups);
  }
  const Communicators communicators(std::move(rows));
  mpi.seal();
  parallel_for(inputs.size(), [&](std::size_t index) {
    gpu_job::Feed feed(reading, sorter, files[index]);
    write_mpi_calls(remainders[index].mpi, mpi, communicators, feed, reading.trace.diagnostics);
    for (const Transfer& row : remainders[index].nccl.rows(groups)) feed.add_row(row);
    feed.flush();
  });
  remainders.clear();
  sorter.write_lanes();
}

}  // namespace

const Format format{"nsight", is_export, read_exports};

}  // namespace ranksight::nsight
