#include "verdict/judge.hpp"

#include <fmt/core.h>

#include "base/statistics.hpp"
#include "base/units.hpp"
#include "verdict/critical_path.hpp"
#include "verdict/delay_words.hpp"
#include "verdict/gpu_use.hpp"
#include "verdict/traffic_findings.hpp"

namespace ranksight {
namespace {

// An uneven start is only worth a note, unless it is all that there is to say and takes this share of the run.
constexpr double start_up_worth_a_finding = 0.25;

std::vector<std::string> notes_on(const Scope& scope) {
  const SyncGraph& graph = scope.graph;
  std::vector<std::string> notes;
  if (scope.is_chosen.size() < 2) {
    notes.emplace_back("There is only one rank, so none can be compared with another.");
  } else if (graph.is_empty()) {
    notes.emplace_back(
        fmt::format("{}, so ranks are judged by their time outside communication alone, which is the weaker evidence.",
                    scope.trace.timeline == Timeline::sampled ? "A sampled trace has no messages"
                                                              : "The trace has no messages or collectives to match"));
  }
  if (graph.guessed > 0) {
    notes.push_back(fmt::format(
        "The trace does not say when {} arrived, so each was paired with the receiver's waits by their order.",
        counted(graph.guessed, "message")));
  }
  if (graph.unmatched > 0) {
    notes.push_back(fmt::format("No receive matches {} of {}, so any waiting for those counts as moving data.",
                                count_text(graph.unmatched),
                                counted(graph.matched + graph.guessed + graph.unmatched, "message")));
  }
  if (graph.meetings_by_name && scope.is_chosen.size() > 1) {
    notes.emplace_back("The trace names no communicators, so collectives were matched by name and order.");
  }
  return notes;
}

std::optional<Iterations> iterations_of(const WorkTable& table, const Scope& scope) {
  if (!table.steps()) return std::nullopt;
  std::vector<Time> lengths;
  for (const std::uint32_t rank : scope.chosen) {
    if (const Extent& marks = table.extent_of_steps(rank); !marks.empty()) lengths.push_back(marks.last - marks.first);
  }
  const std::size_t count = table.steps()->count;
  return Iterations{table.steps()->name, count,
                    count < 2 ? scope.length : median_of(lengths) / static_cast<Time>(count - 1)};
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
  const auto start_up = std::ranges::find(findings, "start_up", &Finding::kind);
  if (start_up == findings.end() ||
      (findings.size() == 1 && share(*start_up->saving, scope.length) >= start_up_worth_a_finding))
    return;
  verdict.notes.push_back(
      fmt::format("{} That costs about {}, once.", start_up->sentences.front(), duration_text(*start_up->saving)));
  findings.erase(start_up);
}

}  // namespace

Verdict judge(const Scope& scope, const Sites& sites, const Traffic& traffic, const std::string& step) {
  Verdict verdict;
  place_clocks(scope, verdict);
  if (scope.trace.timeline == Timeline::none || scope.chosen.empty()) return verdict;
  verdict.notes = notes_on(scope);
  const WorkTable::LanesOf main_thread = [&](std::uint32_t rank) { return std::vector{scope.lanes_of(rank).front()}; };
  const std::vector<LaneUse> main_threads = use_of_lanes(scope, main_thread);
  verdict.efficiency = efficiency_of(scope, main_threads);
  verdict.gpus = gpu_use_of(scope);

  const WaitStates waits(scope);
  if (scope.trace.timeline == Timeline::instrumented) verdict.waits = waits.summary();
  if (!scope.graph.is_empty()) verdict.critical_path = critical_path_of(scope, waits);

  const WhatIf what_if(scope, waits);
  const std::vector<bool> masters = masters_of(traffic, scope);
  const std::vector<Time> unexplained = unexplained_time(scope, main_threads, verdict.waits);
  const auto add_findings = [&](const WorkTable& table) {
    if (scope.chosen.size() < 2) return;
    Appraiser appraiser(scope, table, what_if, unexplained);
    for (const Delay& delay : find_delays(scope, find_excesses(scope, table, masters), appraiser)) {
      verdict.findings.push_back(finding_of(delay, table, scope, verdict.critical_path));
    }
  };
  const WorkTable on_threads(scope, main_thread, main_threads, find_steps(scope, main_threads, step));
  verdict.iterations = iterations_of(on_threads, scope);
  add_findings(on_threads);
  if (verdict.gpus.size() > 1) {
    const WorkTable::LanesOf streams = [&](std::uint32_t rank) { return gpu_lanes_of(scope, rank); };
    add_findings(WorkTable(scope, streams, use_of_lanes(scope, streams), std::nullopt));
  }
  std::ranges::move(traffic_findings(sites, traffic, scope), std::back_inserter(verdict.findings));
  order_findings(verdict, scope);
  return verdict;
}

}  // namespace ranksight
