#include "cli/session.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/unicode.hpp"
#include "base/units.hpp"
#include "cli/progress_bar.hpp"
#include "formats/formats.hpp"
#include "store/event_writer.hpp"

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

Session::Session(const Options& options, Access access) : options_(options), selection_(options.ranks, options.hosts) {
  if (options.window.begin >= options.window.end) throw UsageError("--from must be earlier than --until.");
  job_ = find_job(options.inputs, all_formats());
  if (!options.output.empty()) refuse_to_overwrite(job_, options.output);
  if (access == Access::one_pass && options.window.is_everything()) return;

  // Time 0 is known only at the end of the input, so a window is cut from a stored copy.
  ProgressBar bar(options_.quiet);
  const File file = options.workspace.scratch_file();
  ContainerWriter writer(file);
  const auto read = [&](Trace& trace, Consumer& consumer) {
    Reading reading{trace, consumer, options.workspace, bar.progress()};
    job_.read(reading);
  };
  write_events(read, options.workspace, bar.progress(), writer);
  writer.seal();
  index_.emplace(file);
  clocks_.emplace(index_->outline().lanes);
  warn_if_outside_run(options.window);
}

void Session::warn_if_outside_run(const Window& window) {
  if (window.end > 0 && window.begin <= clocks().span()) return;
  diagnostics_.add(
      {"outside_run", 1,
       fmt::format("the time asked for lies outside the run, which spans 0 to {}; a bare number is seconds",
                   duration_text(clocks().span()))});
}

void Session::feed(const std::vector<Consumer*>& consumers) {
  Consumers all(consumers);
  ProgressBar bar(options_.quiet);
  if (index_) {
    index_->replay(all, selection_, clocks(), options_.window, bar.progress());
    return;
  }
  Reading reading{trace_, all, options_.workspace, bar.progress()};
  job_.read(reading);
  clocks_.emplace(trace_.lanes);
}

ExitStatus Session::show(const Answer& answer) {
  const LaneTable& lanes = trace().lanes;
  if (!lanes.shown().empty() && selection_.lanes(lanes).empty()) diagnostics_.note(nothing_selected);
  std::vector<Warning> warnings = trace().diagnostics.warnings();
  std::ranges::move(diagnostics_.warnings(), std::back_inserter(warnings));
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
