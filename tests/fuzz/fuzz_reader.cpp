// The libFuzzer target for the reader that the program is named after: fuzz_chrome reads Chrome traces.
// An input is the files of one job, joined by `file_separator`.
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "analysis/profile.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/formats.hpp"
#include "model/clock.hpp"
#include "read/job.hpp"

namespace ranksight {
namespace {

constexpr std::string_view file_separator = "\n--next file--\n";
constexpr std::size_t most_files = 4;

std::span<const Format> fuzzed_format;

void require(bool promise) {
  if (!promise) std::abort();
}

// Checks what the model promises to every sink.
class PromiseChecker final : public Sink {
 public:
  static constexpr Needs needs{.timeline = true, .transfers = true, .annotations = true};

  explicit PromiseChecker(const Trace& trace) : trace_(trace) {}

  void begin_lane(LaneId /*lane*/) override { now_ = -time_limit; }

  void add(const Batch& batch) override {
    for (const Step& step : batch.steps) {
      require(step.time >= now_ && is_valid_time(step.time) && raw(step.context) < trace_.contexts.size());
      now_ = step.time;
    }
    for (const Transfer& one : batch.transfers) require(is_valid_time(one.time) && is_valid_time(one.began));
    for (const Annotation& one : batch.annotations) require(is_valid_time(one.begin) && is_valid_time(one.end));
  }

 private:
  const Trace& trace_;
  Time now_ = 0;
};

class JobFolder {
 public:
  JobFolder() : path_(std::filesystem::temp_directory_path() / ("fuzz-" + std::to_string(::getpid()))) {
    std::filesystem::create_directory(path_);
  }
  ~JobFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

  void fill(std::string_view bytes) const {
    for (std::size_t number = 0; number < most_files; ++number) {
      const std::string name = path_ + "/" + std::to_string(number);
      const std::string_view content = bytes.substr(0, bytes.find(file_separator));
      bytes.remove_prefix(std::min(bytes.size(), content.size() + file_separator.size()));
      ::unlink(name.c_str());
      if (!content.empty()) File(::open(name.c_str(), O_WRONLY | O_CREAT, S_IRWXU), name).write_at(0, content);
    }
  }

 private:
  std::string path_;
};

void read_as_a_job(std::string_view bytes) {
  static const JobFolder folder;
  folder.fill(bytes);
  Trace trace;
  const ProfileQuestion question;
  Accumulated<PromiseChecker> checker(trace);
  Accumulated<ProfileSums> profile(trace, question);
  Consumers both({&checker, &profile});
  const Workspace workspace{.cache_option = folder.path()};
  Progress progress;
  Reading reading{trace, both, workspace, progress, 64 + bytes.size() % 1024};
  try {
    find_job({&folder.path(), 1}, fuzzed_format).read(reading);
  } catch (const Error&) {
    return;
  }
  require(Clocks(trace.lanes).span() >= 0);
  for (const ProfileRow& row : profile.merged().result().rows) require(row.exclusive.total <= row.inclusive.total);
}

}  // namespace
}  // namespace ranksight

// NOLINTBEGIN(readability-identifier-naming): libFuzzer calls these
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** argv) {
  using namespace ranksight;
  const std::string_view name = file_name(**argv).substr(std::string_view("fuzz_").size());
  const auto format = std::ranges::find(all_formats(), name, &Format::name);
  require(format != all_formats().end());
  fuzzed_format = {format, 1};
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  ranksight::read_as_a_job({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
