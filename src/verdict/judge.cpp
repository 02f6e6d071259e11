#include "verdict/judge.hpp"

#include <fmt/format.h>

#include <set>

#include "base/units.hpp"
#include "verdict/critical_path.hpp"
#include "verdict/delay_words.hpp"
#include "verdict/gpu_use.hpp"
#include "verdict/notes.hpp"
#include "verdict/standstill.hpp"
#include "verdict/traffic_findings.hpp"

namespace ranksight {
namespace {

// An uneven start is only worth a note, unless it is all that there is to say and takes this share of the run.
constexpr double start_up_worth_a_finding = 0.25;
constexpr std::size_t most_loops = 4;

std::optional<Iterations> iterations_of(const WorkTable& table, const Scope& scope) {
  if (!table.steps()) return std::nullopt;
  Time longest = 0;
  for (const std::uint32_t rank : scope.chosen) {
    if (const Extent& marks = table.extent_of_steps(rank); !marks.empty())
      longest = std::max(longest, marks.last - marks.first);
  }
  const std::size_t count = table.steps()->count;
  if (count < 2) return std::nullopt;
  return Iterations{table.steps()->name, count, longest / static_cast<Time>(count - 1)};
}

std::vector<Time> unexplained_time(const Scope& scope, const std::vector<LaneUse>& main_threads,
                                   const std::optional<Waits>& waits) {
  std::vector<Time> times(main_threads.size());
  for (std::size_t at = 0; at < scope.chosen.size(); ++at) {
    const Int128 waiting = waits ? waits->by_rank[at].split.waiting() : 0;
    times[scope.chosen[at]] =
        static_cast<Time>(std::max<Int128>(0, main_threads[scope.chosen[at]].cooperating - waiting));
  }
  return times;
}

// Leaves those of `functions` that are called again and again.
std::vector<FunctionId> keep_recurring(std::vector<LaneUse>& uses, const std::vector<FunctionId>& functions) {
  std::set<FunctionId> kept;
  for (LaneUse& use : uses) {
    std::erase_if(use.functions, [&](const FunctionUse& one) {
      return one.calls < least_steps || !std::ranges::binary_search(functions, one.function);
    });
    for (const FunctionUse& one : use.functions) kept.insert(one.function);
  }
  return {kept.begin(), kept.end()};
}

void place_clocks(const Scope& scope, Verdict& verdict) {
  for (const RankClock& clock : scope.rank_clocks) {
    constexpr Time second = 1'000'000'000;
    const Time at_zero = clock.local(0);
    verdict.clock_offsets.push_back(clock.place(at_zero) + scope.clocks.origin() - at_zero);
    verdict.clock_drifts.push_back(
        share(clock.place(at_zero + 1000 * second) - clock.place(at_zero) - 1000 * second, Int128{1000} * second));
  }
}

void order_findings(Verdict& verdict, const Scope& scope) {
  std::vector<Finding>& findings = verdict.findings;
  std::ranges::stable_sort(findings, std::greater(), [](const Finding& finding) { return finding.lost.value_or(-1); });
  const bool alone = findings.size() == 1;
  std::erase_if(findings, [&](const Finding& finding) {
    const Time saving = finding.saving.value_or(0);
    if (finding.kind != "start_up" || (alone && share(saving, scope.length) >= start_up_worth_a_finding)) return false;
    verdict.notes.push_back(
        fmt::format("{} That costs about {}, once.", finding.sentences.front(), duration_text(saving)));
    return true;
  });
}

}  // namespace

Verdict judge(const Scope& scope, const Sites& sites, const Traffic& traffic, const std::string& step) {
  Verdict verdict;
  place_clocks(scope, verdict);
  verdict.notes = notes_on_missing_parts(scope);
  verdict.is_partial = !verdict.notes.empty();
  if (scope.trace.timeline == Timeline::none || scope.chosen.empty()) return verdict;
  const WorkTable::LanesOf main_thread = [&](std::uint32_t rank) { return std::vector{scope.lanes_of(rank).front()}; };
  const std::vector<LaneUse> main_threads = use_of_lanes(scope, main_thread);
  if (!scope.hides_waits()) verdict.efficiency = efficiency_of(scope, main_threads);
  verdict.gpus = gpu_use_of(scope);

  const WaitStates waits(scope);
  if (scope.trace.timeline == Timeline::instrumented) verdict.waits = waits.summary();
  if (!scope.graph.is_empty()) verdict.critical_path = critical_path_of(scope, waits);

  const WhatIf what_if(scope, waits);
  const std::vector<bool> masters = masters_of(traffic, scope);
  const std::vector<Time> unexplained = unexplained_time(scope, main_threads, verdict.waits);
  const auto add_findings = [&](const WorkTable& table, std::span<const FunctionId> left_out = {}) {
    if (scope.chosen.size() < 2) return;
    std::vector<Excess> excesses = find_excesses(scope, table, masters);
    std::erase_if(excesses, [&](const Excess& one) {
      return std::ranges::binary_search(left_out, table.functions()[one.column]);
    });
    Appraiser appraiser(scope, table, what_if, unexplained);
    for (const Delay& delay : find_delays(scope, std::move(excesses), appraiser))
      verdict.findings.push_back(finding_of(delay, table, scope, verdict.critical_path));
  };
  // Functions that recur apart from one loop's steps are judged by the steps of their own loop.
  std::vector<LaneUse> unjudged = main_threads;
  std::optional<Steps> steps = find_steps(scope, unjudged, step);
  for (std::size_t loop = 1; loop == 1 || steps; ++loop) {
    if (steps) steps->of_main_loop = loop == 1;
    const WorkTable table(scope, main_thread, unjudged, steps);
    if (loop == 1) verdict.iterations = iterations_of(table, scope);
    const std::vector<FunctionId> apart = keep_recurring(unjudged, table.functions_apart());
    steps = loop < most_loops ? find_steps(scope, unjudged, "") : std::nullopt;
    add_findings(table, steps ? apart : std::span<const FunctionId>());
  }
  if (verdict.gpus.size() > 1) {
    const WorkTable::LanesOf streams = [&](std::uint32_t rank) { return gpu_lanes_of(scope, rank); };
    add_findings(WorkTable(scope, streams, use_of_lanes(scope, streams), std::nullopt));
  }
  std::ranges::move(traffic_findings(sites, traffic, scope), std::back_inserter(verdict.findings));
  order_findings(verdict, scope);
  if (std::optional<Finding> where = standstill_finding(scope.trace))
    verdict.findings.insert(verdict.findings.begin(), std::move(*where));
  std::ranges::move(notes_on_losses(scope, main_threads, verdict), std::back_inserter(verdict.notes));
  std::ranges::move(notes_on_evidence(scope), std::back_inserter(verdict.notes));
  return verdict;
}

}  // namespace ranksight
