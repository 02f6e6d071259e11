#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "apps/cli/session.hpp"
#include "apps/cli/show.hpp"
#include "base/decimal.hpp"
#include "base/text.hpp"
#include "views/diff.hpp"
#include "views/fabric.hpp"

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

// What is kept of one of the two.
struct ComparedRun {
  RunTotals totals;
  SharedFabric fabric;  // if it is a fabric test
};

ComparedRun total_run(Session& session, std::string_view label, std::vector<Warning>& warnings) {
  RunTotals totals = session->totals();
  for (const Warning& warning : session->warnings())
    warnings.push_back({warning.code, warning.count, fmt::format("{}: {}", label, warning.text)});
  return {std::move(totals), session->trace().is_fabric_test() ? session->fabric() : nullptr};
}

std::pair<ComparedRun, ComparedRun> read_both(const Options& options, std::vector<Warning>& warnings) {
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
  ComparedRun old = total_run(*before, "BEFORE", warnings);
  before.reset();
  return {std::move(old), total_run(after, "AFTER", warnings)};
}

ExitStatus fail_gate(const std::string& sentence, const GrowthLimit& limit) {
  std::fputs(fmt::format("ranksight: {} That is more than --fail-above {}% allows.\n", sentence, limit.percent).c_str(),
             stderr);
  return ExitStatus::gate_failed;
}

ExitStatus compare_fabrics(const FabricTest& before, const FabricTest& after, const DiffOptions& own,
                           std::vector<Warning> warnings, const Options& options) {
  if (own.table) throw UsageError("--table is for traces. The CSV of two fabric tests has a row for each host.");
  if (before.parameters != after.parameters) {
    warnings.push_back({"other_parameters", 1,
                        fmt::format("BEFORE has {} but AFTER has {}, which alone changes the bandwidth",
                                    parameters_text(before.parameters), parameters_text(after.parameters))});
  }
  const FabricDiff diff = diff_of(before, after);
  const ExitStatus status = show_answer(fabric_diff_answer(diff, options.top), warnings, options);
  const bool fails = own.limit && -diff.worst_change() > share(own.limit->parts, GrowthLimit::whole);
  return fails ? fail_gate(fabric_change_sentence(diff), *own.limit) : status;
}

ExitStatus run_diff(const DiffOptions& own, const Options& options) {
  const auto& [limit, table] = own;
  if (table && options.format != OutputFormat::csv)
    throw UsageError("--table is for --format csv; text and JSON have all.");
  std::vector<Warning> warnings;
  const auto [before, after] = read_both(options, warnings);
  if (before.fabric && after.fabric) return compare_fabrics(*before.fabric, *after.fabric, own, warnings, options);
  if (before.fabric || after.fabric)
    throw Error("one input is a fabric test and the other a trace. Name two of a kind, or give both to `report`.");
  const Diff diff = diff_of(before.totals, after.totals);
  const ExitStatus status =
      show_answer(diff_answer(diff, table.value_or(DiffTable::functions), options.top), warnings, options);
  if (!limit) return status;
  if (!diff.span)
    throw Error("--fail-above compares spans, and an input has no timeline or no records. Name two traces.");
  if (!diff.span->grew_by_more_than(limit->parts, GrowthLimit::whole)) return status;
  return fail_gate(span_sentence(*diff.span), *limit);
}

}  // namespace

Command diff_command() {
  const auto own = std::make_shared<DiffOptions>();
  return {"diff",
          "What changed between two runs",
          "monday/ tuesday/ --fail-above 5%",
          {{"--fail-above", "PERCENT", "Exit with status 3 if the span grew, or the bandwidth fell, by more than this",
            [own](const std::string& text) { own->limit = growth_limit(text); }},
           choice_flag("--table", "What CSV holds", {"functions", "span", "ranks", "traffic"},
                       [own](std::size_t choice) { own->table = static_cast<DiffTable>(choice); })},
          [own](const Options& options) { return run_diff(*own, options); },
          "RUNS",
          "BEFORE and AFTER: each a file, a folder, or a pattern with % for the rank"};
}

}  // namespace ranksight
