#include "apps/cli/several_runs.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "apps/cli/session.hpp"
#include "base/file_watch.hpp"
#include "base/text.hpp"
#include "engine/summary.hpp"

namespace ranksight {
namespace {

Options with_input(Options options, const std::string& input) {
  options.inputs = {input};
  return options;
}

}  // namespace

SeveralRuns read_runs(std::span<const NamedRun> runs, const std::string& step, const Options& options) {
  if (std::ranges::count(runs, "-", &NamedRun::input) > 1)
    throw UsageError("only one of the runs can be standard input.");
  // A mistyped name is refused before the long read of the others, and so is a file that changes during it.
  std::vector<std::string> files;
  for (const NamedRun& run : runs) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(run.input, ignored)) files.push_back(run.input);
    if (run.input == "-" || std::filesystem::exists(run.input, ignored)) continue;
    const Options own = with_input(options, run.input);
    const Source pattern_or_error(own);
  }
  const FileWatch watch(files);
  SeveralRuns all;
  for (const NamedRun& run : runs) {
    const Options own = with_input(options, run.input);
    Session session(own, Access::judged);
    const Report report = session->report({step});
    all.summaries.push_back(summary_of(*session, report));
    if (report.is_of_fabric_alone) all.fabrics.push_back(session->fabric());
    for (const Warning& warning : session->warnings())
      all.warnings.push_back({warning.code, warning.count, fmt::format("{}: {}", run.label, warning.text)});
  }
  refuse_changed_files();
  return all;
}

Options with_page(Options options, const std::string& path) {
  if (path == "-") throw UsageError("--html needs a file of its own, as in --html report.html.");
  options.outputs = {{path}};
  return options;
}

std::string some_inputs(std::span<const std::string> inputs) {
  constexpr std::size_t most = 6;
  const std::string first = joined(inputs.first(std::min(inputs.size(), most)), ", ");
  return inputs.size() <= most ? first : fmt::format("{} and {} more", first, inputs.size() - most);
}

}  // namespace ranksight
