#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>

#include "apps/cli/several_runs.hpp"
#include "apps/cli/show.hpp"
#include "base/decimal.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "views/diff.hpp"
#include "views/fabric.hpp"
#include "views/words/changes.hpp"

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
  std::vector<std::string> before;
  std::vector<std::string> after;
  std::string html;
  std::string step;
  bool gates_on_step = false;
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

// Also where they were given as operands.
DiffOptions with_sides(DiffOptions own, const Options& options) {
  if (own.before.empty() && own.after.empty()) {
    if (options.inputs.size() != 2) {
      throw UsageError(fmt::format(
          "diff takes two runs, BEFORE and AFTER, not {}. For a run of many files, name its folder or a pattern with "
          "%. For repeated runs, use --before and --after.",
          options.inputs.size()));
    }
    own.before = {options.inputs[0]};
    own.after = {options.inputs[1]};
  } else if (own.before.empty() || own.after.empty() || !options.inputs.empty()) {
    throw UsageError("name each run after --before or --after, and at least one after each.");
  }
  return own;
}

// One run that is named twice would pass for two without any noise.
std::vector<NamedRun> named_runs(const DiffOptions& own) {
  std::vector<NamedRun> runs;
  for (const auto& [label, inputs] : {std::pair("BEFORE", &own.before), std::pair("AFTER", &own.after)}) {
    std::set<std::filesystem::path> seen;
    for (const std::string& input : *inputs) {
      if (std::error_code ignored; !seen.insert(std::filesystem::weakly_canonical(input, ignored)).second && !ignored)
        throw UsageError(fmt::format("{} is named twice for {}. Each repeat must be a run of its own.", input, label));
      runs.push_back({input, inputs->size() == 1 ? label : fmt::format("{} {}", label, input)});
    }
  }
  return runs;
}

ExitStatus fail_gate(const std::string& sentence, const GrowthLimit& limit) {
  std::fputs(fmt::format("ranksight: {} That is more than --fail-above {}% allows.\n", sentence, limit.percent).c_str(),
             stderr);
  return ExitStatus::gate_failed;
}

ExitStatus compare_fabrics(const FabricTest& before, const FabricTest& after, const DiffOptions& own,
                           std::vector<Warning> warnings, const Options& options) {
  if (own.table) throw UsageError("--table is for traces. The CSV of two fabric tests has a row for each host.");
  if (!own.html.empty()) throw UsageError("--html is for traces. `report --html` draws a fabric test.");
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

// How many steps a profiler traces is no property of the job.
ExitStatus gate(const Diff& diff, std::span<const RunSummary> after, const GrowthLimit& limit, bool on_step,
                ExitStatus otherwise) {
  if (!diff.span)
    throw Error("--fail-above compares spans, and an input has no timeline or no records. Name two traces.");
  const bool by_step = diff.steps && (on_step || diff.steps->is_of_excerpts);
  if (const auto cut = std::ranges::find_if(after, &RunSummary::is_cut_short); cut != after.end() && !by_step) {
    std::fputs(fmt::format(
                   "ranksight: {} ends before its job did, so nothing shows that the job is within --fail-above {}%.\n",
                   printable(cut->name), limit.percent)
                   .c_str(),
               stderr);
    return ExitStatus::gate_failed;
  }
  const BeforeAfter time = by_step ? diff.steps->length : *diff.span;
  if (!time.grew_by_more_than(limit.parts, GrowthLimit::whole)) return otherwise;
  const std::string sentence = by_step ? step_sentence(time) : span_sentence(time);
  if (time.may_be_noise()) {
    std::fputs(fmt::format("ranksight: {} The gate passes, since that may be noise. More runs would tell.\n", sentence)
                   .c_str(),
               stderr);
    return otherwise;
  }
  const bool has_more_steps = !by_step && diff.steps && diff.steps->count.amount() > 0;
  return fail_gate(sentence + (has_more_steps ? " It has more steps; --per-step gates on the time of one." : ""),
                   limit);
}

ExitStatus run_diff(const DiffOptions& own, const Options& options) {
  if (own.table && options.format != OutputFormat::csv)
    throw UsageError("--table is for --format csv; text and JSON have all.");
  const auto [summaries, fabrics, warnings] = read_runs(named_runs(own), own.step, with_page(options, own.html));
  if (fabrics.size() == 2 && summaries.size() == 2)
    return compare_fabrics(*fabrics[0], *fabrics[1], own, warnings, options);
  if (fabrics.size() == summaries.size())
    throw Error("fabric tests are compared two at a time. A folder of repeated tests is read as their mean.");
  if (!fabrics.empty())
    throw Error("one input is a fabric test and the other a trace. Name two of a kind, or give both to `report`.");
  const std::span<const RunSummary> after = std::span(summaries).last(own.after.size());
  const Diff diff = diff_of(std::span(summaries).first(own.before.size()), after);
  const std::string subject = fmt::format("BEFORE: {}. AFTER: {}.", some_inputs(own.before), some_inputs(own.after));
  const ExitStatus status = with_page_written(
      own.html, [&](Output& page) { write_diff_page(diff, subject, options, warnings, page); },
      [&] {
        return show_answer(diff_answer(diff, own.table.value_or(DiffTable::functions), options.top), warnings, options);
      });
  return own.limit ? gate(diff, after, *own.limit, own.gates_on_step, status) : status;
}

}  // namespace

Command diff_command() {
  const auto own = std::make_shared<DiffOptions>();
  return {
      "diff",
      "What changed between two runs",
      "monday/ tuesday/ --fail-above 5%",
      {{"--fail-above", "PERCENT", "Exit with status 3 if AFTER is slower than BEFORE by more than this",
        [own](const std::string& text) { own->limit = growth_limit(text); }},
       list_flag("--before", "RUN", "Several runs of BEFORE, so that noise can be told from change", own->before),
       list_flag("--after", "RUN", "Several runs of AFTER", own->after),
       switch_flag("--per-step", "If the runs have different numbers of steps, gate on one step's time",
                   own->gates_on_step),
       text_flag("--step", "NAME", "The function that marks each iteration (default: found by itself)", own->step),
       text_flag("--html", "FILE", "Also write the comparison as one self-contained page", own->html),
       choice_flag("--table", "The table that --format csv prints", {"functions", "span", "ranks", "traffic", "causes"},
                   [own](std::size_t choice) { own->table = static_cast<DiffTable>(choice); })},
      [own](const Options& options) { return run_diff(with_sides(*own, options), options); },
      "RUNS",
      "BEFORE and AFTER: each a file, a folder, or a pattern with % for the rank"};
}

}  // namespace ranksight
