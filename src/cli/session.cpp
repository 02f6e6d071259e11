#include "cli/session.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/unicode.hpp"
#include "cli/progress_bar.hpp"
#include "formats/formats.hpp"

namespace ranksight {
namespace {

constexpr Flaw nothing_selected{"nothing_selected", "",
                                "no rank matches --ranks and --hosts; `ranksight info` lists them"};

void refuse_to_overwrite(const Job& job, const std::string& output) {
  for (const Input& input : job.inputs) {
    if (std::error_code ignored; std::filesystem::equivalent(input.path(), output, ignored)) {
      throw UsageError(
          fmt::format("{} is an input, and is not overwritten. Name another file for the output.", output));
    }
  }
}

}  // namespace

Session::Session(const Options& options) : options_(options), selection_(options.ranks, options.hosts) {
  if (options.window.begin >= options.window.end) throw UsageError("--from must be earlier than --until.");
  job_ = find_job(options.inputs, all_formats());
  if (!options.output.empty()) refuse_to_overwrite(job_, options.output);
}

void Session::feed(const std::vector<Consumer*>& consumers) {
  Consumers all(consumers);
  ProgressBar bar(options_.quiet);
  Reading reading{trace_, all, options_.workspace, bar.progress()};
  job_.read(reading);
  clocks_.emplace(trace_.lanes);
}

ExitStatus Session::show(const Answer& answer) {
  if (!trace_.lanes.shown().empty() && selection_.lanes(trace_.lanes).empty())
    trace_.diagnostics.note(nothing_selected);
  const std::vector<Warning> warnings = trace_.diagnostics.warnings();
  Output output(options_.output);
  write_answer(answer, warnings, options_.format, output);
  const bool failed = options_.strict && !warnings.empty();
  if (!options_.quiet || failed) {
    for (const Warning& warning : warnings)
      std::fputs(fmt::format("warning: {}\n", printable(warning.text)).c_str(), stderr);
  }
  return failed ? ExitStatus::gate_failed : ExitStatus::done;
}

}  // namespace ranksight
