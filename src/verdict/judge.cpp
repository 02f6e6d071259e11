#include "verdict/judge.hpp"
#include "causes/critical_path.hpp"
#include "causes/gpu_use.hpp"
#include "model/recorded.hpp"
#include "verdict/loops.hpp"
#include "verdict/ranking.hpp"
#include "verdict/survey.hpp"

namespace ranksight {
namespace {

void place_clocks(const Scope& scope, Verdict& verdict) {
  for (const RankClock& clock : scope.rank_clocks) {
    constexpr Time second = 1'000'000'000;
    const Time at_zero = clock.local(0);
    verdict.clock_offsets.push_back(clock.place(at_zero) + scope.clocks.origin() - at_zero);
    verdict.clock_drifts.push_back(
        share(clock.place(at_zero + 1000 * second) - clock.place(at_zero) - 1000 * second, Int128{1000} * second));
  }
}

void note_unexplained(const std::vector<LaneUse>& main_threads, const std::optional<Waits>& waits, Judged& judged) {
  for (std::size_t at = 0; at < judged.chosen.size(); ++at) {
    const std::uint32_t rank = judged.chosen[at];
    const Int128 waiting = waits ? waits->by_rank[at].split.waiting() : 0;
    judged.ranks[rank].unexplained = static_cast<Time>(std::max<Int128>(0, main_threads[rank].cooperating - waiting));
  }
}

}  // namespace

Verdict judge(const Scope& scope, const Sites& sites, const Traffic& traffic, const std::string& step) {
  Verdict verdict;
  place_clocks(scope, verdict);
  verdict.judged = judged_part(scope, traffic);
  verdict.gaps = gaps_in(scope);
  if (scope.trace.timeline == Timeline::none || scope.chosen.empty()) return verdict;

  const std::vector<LaneUse> main_threads =
      use_of_lanes(scope, [&](std::uint32_t rank) { return std::vector{scope.lanes_of(rank).front()}; });
  const WaitStates waits(scope);
  verdict.ties = ties_in(scope);
  verdict.gpus = gpu_use_of(scope);
  if (!scope.hides_waits()) verdict.efficiency = efficiency_of(scope, main_threads);
  if (scope.trace.timeline == Timeline::instrumented) verdict.waits = waits.summary();
  note_unexplained(main_threads, verdict.waits, verdict.judged);

  const Replay replay(scope, waits);
  const LoopFinder finder(scope, replay, main_threads, verdict.gpus.size() > 1, step);
  verdict.iterations = iterations_of(finder.main_loop());
  Evidence evidence{.functions = scope.trace.functions,
                    .judged = verdict.judged,
                    .loops = finder.loops(verdict.judged),
                    .message_sites = message_sites_of(sites, scope.trace),
                    .flows = traffic.flows};
  if (!scope.graph.is_empty()) evidence.critical_path = critical_path_of(scope, waits);
  if (scope.trace.recorded) evidence.standstills = scope.trace.recorded->standstills;

  rank_findings(detect(evidence), verdict);
  verdict.critical_path = std::move(evidence.critical_path);
  // A thread that waits for its GPU loses nothing by that.
  if (!verdict.gpus.empty()) {
    verdict.gpu_loss = loss_of(verdict.gpus);
  } else if (scope.chosen.size() > 1 &&
             std::ranges::none_of(verdict.findings, [](const Finding& one) { return one.saving.has_value(); })) {
    verdict.blameless_loss = loss_to_cooperation(scope, main_threads);
  }
  return verdict;
}

}  // namespace ranksight
