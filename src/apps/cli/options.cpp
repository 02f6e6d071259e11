#include "apps/cli/options.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/memory_limit.hpp"
#include "base/units.hpp"

namespace ranksight {

std::vector<Flag> Options::flags() {
  const auto take_memory = [this](const std::string& value) {
    const std::optional<std::uint64_t> size = parse_size(value);
    if (!size) throw UsageError(fmt::format("--memory: '{}' is not a size. Write it as in 512M or 2G.", value));
    if (*size < least_memory) {
      throw UsageError(
          fmt::format("--memory: ranksight needs at least {}M, and '{}' is less. Write it as in 512M or 2G.",
                      least_memory >> 20U, value));
    }
    workspace.memory = *size;
  };
  return {
      choice_flag("--format", "How to print the result (default: text)", {"text", "json", "csv"},
                  [this](std::size_t word) { format = static_cast<OutputFormat>(word); }),
      text_flag("-o,--output", "FILE", "Write the result to FILE", output),
      time_flag("--from", "Start at this time, such as 1.5s or 200ms", window.begin),
      time_flag("--until", "Stop at this time; 0 is the earliest record", window.end),
      text_flag("--ranks", "LIST", "Only these ranks, such as 0-3,8", ranks),
      text_flag("--hosts", "GLOB", "Only ranks on these hosts, such as 'cn0*'", hosts),
      count_flag("--top", "Rows to show of each table; 0 shows all", 0, 1'000'000'000'000,
                 [this](std::size_t count) { top = Top(count); }),
      count_flag("-j,--jobs", "Threads (default: one per core, at most 16)", 1, 1024,
                 [this](std::size_t count) { jobs = count; }),
      {"--memory", "SIZE", "Memory to stay within (default: 2G)", take_memory},
      text_flag("--cache", "DIR", "Where to keep cached and temporary files", workspace.cache_option),
      choice_flag("--clock", "Correct differences between the ranks' clocks (default), or not", {"repaired", "raw"},
                  [this](std::size_t word) { repair_clocks = word == 0; }),
      switch_flag("--strict", "Exit with status 3 if there is a warning", strict),
      switch_flag("-q,--quiet", "Print no warnings and no progress", quiet),
  };
}

void refuse_filters(const Options& options, std::string_view command) {
  if (!options.is_filtered()) return;
  throw UsageError(
      fmt::format("{} is about the whole run, so --from, --until, --ranks and --hosts do not apply.", command));
}

}  // namespace ranksight
