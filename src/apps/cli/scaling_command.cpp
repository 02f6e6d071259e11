#include <memory>

#include "apps/cli/several_runs.hpp"
#include "apps/cli/show.hpp"
#include "base/error.hpp"
#include "views/scaling.hpp"

namespace ranksight {
namespace {

struct ScalingOptions {
  ScalingQuestion question;
  std::string html;
};

ExitStatus run_scaling(const ScalingOptions& own, const Options& options) {
  refuse_filters(options, "scaling");
  if (options.inputs.size() < 2)
    throw UsageError("scaling takes runs of at least two sizes, each one file, folder or pattern with %.");
  std::vector<NamedRun> named;
  named.reserve(options.inputs.size());
  for (const std::string& input : options.inputs) named.push_back({input, input});
  SeveralRuns runs = read_runs(named, "", with_page(options, own.html));
  const Scaling scaling = scaling_of(std::move(runs.summaries), own.question);
  return with_page_written(
      own.html, [&](Output& page) { write_scaling_page(scaling, some_inputs(options.inputs), runs.warnings, page); },
      [&] { return show_answer(scaling_answer(scaling, options.top), runs.warnings, options); });
}

}  // namespace

Command scaling_command() {
  const auto own = std::make_shared<ScalingOptions>();
  return {"scaling",
          "One program at several sizes: what stops it scaling",
          "run8/ run16/ run32/ run64/ --predict 256",
          {switch_flag("--weak", "The problem grows with the number of ranks", own->question.is_weak),
           count_flag("--predict", "Predict how long a run on N ranks takes", 1, 1'000'000'000,
                      [own](std::size_t size) { own->question.predict = size; }),
           text_flag("--html", "FILE", "Also write the study as one self-contained page", own->html)},
          [own](const Options& options) { return run_scaling(*own, options); },
          "RUNS",
          "Each a file, a folder, or a pattern with % for the rank"};
}

}  // namespace ranksight
