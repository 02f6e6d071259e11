#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "cli/session.hpp"
#include "cli/show.hpp"
#include "views/diff.hpp"

namespace ranksight {
namespace {

struct GrowthLimit {
  static constexpr int decimals = 6;                  // of a percentage
  static constexpr std::int64_t whole = 100'000'000;  // 100%

  std::string percent;  // as it was typed
  std::int64_t parts = 0;
};

struct DiffOptions {
  std::optional<GrowthLimit> limit;
  std::optional<DiffTable> table;
};

GrowthLimit growth_limit(const std::string& text) {
  std::string_view number = trimmed(text);
  if (number.ends_with('%')) number = trimmed(number.substr(0, number.size() - 1));
  const std::optional<std::int64_t> parts = parse_decimal(number, GrowthLimit::decimals);
  if (!parts || *parts < 0) {
    throw UsageError(
        fmt::format("--fail-above: '{}' is not a percentage of 0 or more. Write it as in 5% or 0.5%.", text));
  }
  return {std::string(number), *parts};
}

Options with_input(Options options, std::size_t operand) {
  options.inputs = std::vector{options.inputs.at(operand)};
  return options;
}

RunTotals total_run(Session& session, std::string_view label, std::vector<Warning>& warnings) {
  const ProfileQuestion of_functions{session.selection()};
  const TrafficQuestion of_traffic{session.selection()};
  Accumulated<ProfileSums> profile(session.trace(), of_functions);
  Accumulated<TrafficSums> traffic(session.trace(), of_traffic);
  session.feed({&profile, &traffic});
  for (const Warning& warning : session.warnings())
    warnings.push_back({warning.code, warning.count, fmt::format("{}: {}", label, warning.text)});
  return run_totals(session.trace(), session.clocks().span(), profile.merged().result(), traffic.merged().result());
}

Diff compare_runs(const Options& options, std::vector<Warning>& warnings) {
  if (options.inputs.size() != 2) {
    throw UsageError(fmt::format(
        "diff takes two runs, BEFORE and AFTER, not {}. For a run of many files, name its folder or a pattern with %.",
        options.inputs.size()));
  }
  if (std::ranges::count(options.inputs, "-") == 2) throw UsageError("only one of the runs can be standard input.");
  const Options of_before = with_input(options, 0);
  const Options of_after = with_input(options, 1);
  // Both are opened first, so that a mistyped AFTER is refused before a long read.
  std::optional<Session> before(std::in_place, of_before, Access::placed);
  Session after(of_after, Access::placed);
  const RunTotals old = total_run(*before, "BEFORE", warnings);
  before.reset();
  return diff_of(old, total_run(after, "AFTER", warnings));
}

ExitStatus run_diff(const DiffOptions& own, const Options& options) {
  const auto& [limit, table] = own;
  if (table && options.format != OutputFormat::csv)
    throw UsageError("--table is for --format csv; text and JSON have all.");
  std::vector<Warning> warnings;
  const Diff diff = compare_runs(options, warnings);
  const ExitStatus status =
      show_answer(diff_answer(diff, table.value_or(DiffTable::functions), options.top), warnings, options);
  if (!limit) return status;
  if (!diff.span)
    throw Error("--fail-above compares spans, and an input has no timeline or no records. Name two traces.");
  if (!diff.span->grew_by_more_than(limit->parts, GrowthLimit::whole)) return status;
  std::fputs(fmt::format("ranksight: {} That is more than --fail-above {}% allows.\n", span_sentence(*diff.span),
                         limit->percent)
                 .c_str(),
             stderr);
  return ExitStatus::gate_failed;
}

}  // namespace

Command diff_command() {
  const auto own = std::make_shared<DiffOptions>();
  return {"diff",
          "What changed between two runs",
          "monday/ tuesday/ --fail-above 5%",
          {{"--fail-above", "PERCENT", "Exit with status 3 if the span grew by more than this",
            [own](const std::string& text) { own->limit = growth_limit(text); }},
           choice_flag("--table", "What CSV holds", {"functions", "span", "ranks", "traffic"},
                       [own](std::size_t choice) { own->table = static_cast<DiffTable>(choice); })},
          [own](const Options& options) { return run_diff(*own, options); },
          "RUNS",
          "BEFORE and AFTER: each a file, a folder, or a pattern with % for the rank"};
}

}  // namespace ranksight
