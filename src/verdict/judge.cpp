#include "verdict/judge.hpp"
#include "causes/critical_path.hpp"
#include "causes/exchanges.hpp"

#include "causes/wait_summary.hpp"
#include "model/recorded.hpp"
#include "model/unrecorded.hpp"
#include "verdict/judge_gpus.hpp"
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

void note_uses(const std::vector<RankUse>& ranks, const std::optional<Waits>& waits, Judged& judged) {
  for (std::size_t at = 0; at < judged.chosen.size(); ++at) {
    const RankUse& use = ranks[judged.chosen[at]];
    const UseTimes& times = use.main.times;
    const Time held = times.cooperating() + (use.helpers.empty() ? times[Use::threading] : 0);
    const Int128 waiting = waits ? waits->by_rank[at].split.waiting() : 0;
    JudgedRank& rank = judged.ranks[judged.chosen[at]];
    rank.unexplained = static_cast<Time>(std::max<Int128>(0, held - waiting));
    rank.io = times[Use::io];
    rank.starved = times[Use::starved];
    for (const UseTimes& helper : use.helpers) rank.starved += helper[Use::starved];
  }
}

WorkSource main_threads_of(const Scope& scope, const WaitStates& waits, const std::vector<RankUse>& ranks,
                           std::span<const SiteWaits> calls) {
  WorkSource source{scope, waits, calls, {}};
  for (const RankUse& use : ranks) source.has_helpers.push_back(!use.helpers.empty());
  return source;
}

std::vector<LaneUse> main_uses(const std::vector<RankUse>& ranks) {
  std::vector<LaneUse> uses;
  uses.reserve(ranks.size());
  for (const RankUse& use : ranks) uses.push_back(use.main);
  return uses;
}

class FurtherPasses final : public RunEvents {
 public:
  FurtherPasses(const Scope& scope, const WaitStates& waits, const Pricer& pricer, const RunTables& tables)
      : scope_(scope), waits_(waits), pricer_(pricer), tables_(tables) {}

  const CallSites& call_sites() const override {
    return call_sites_ ? *call_sites_ : call_sites_.emplace(tables_.call_sites());
  }
  std::vector<Exchange> exchanges() const override { return exchanges_of(scope_, waits_); }
  Time saving_without_io() const override { return saving_by(pricer_.without(Use::io)); }
  Time saving_without_starving(Network network) const override {
    return saving_by(pricer_.without(Use::starved), network == Network::ideal ? pricer_.ideal_network() : Cure{});
  }
  Time saving_if_less_busy(std::span<const Time> by_rank) const override {
    return saving_by(pricer_.less_busy(by_rank));
  }

 private:
  Time saving_by(const std::vector<Relief>& reliefs, Cure cure = {}) const {
    return std::max<Time>(0, pricer_.baseline().end - pricer_.play(cure.add(reliefs)).end);
  }

  const Scope& scope_;
  const WaitStates& waits_;
  const Pricer& pricer_;
  const RunTables& tables_;
  mutable std::optional<CallSites> call_sites_;
};

void enter_threads(const Scope& scope, const std::vector<RankUse>& ranks, const Accounts& accounts,
                   Evidence& evidence) {
  evidence.ledger = accounts.ledger;
  evidence.ledger.summed = scope.coverage.summed();
  evidence.cores = cores_of_ranks(scope, ranks);
  for (const std::uint32_t rank : scope.chosen) {
    if (!ranks[rank].helpers.empty())
      evidence.threads.push_back({rank, ranks[rank].workers, accounts.idle_in_rank[rank]});
    for (const FunctionUse& use : ranks[rank].main.functions) {
      const Time blind = use.blind + (ranks[rank].helpers.empty() ? use.threading : 0);
      if (blind > 0) evidence.blind_calls[use.function] += blind;
      if (use.sampled > 0) evidence.sampled.add(rank, use.function, use.sampled);
      if (use.formatting > 0) evidence.formatting[use.function] += use.formatting;
    }
  }
}

}  // namespace

Verdict judge(const Scope& scope, const RunTables& tables, const std::string& step) {
  Verdict verdict;
  place_clocks(scope, verdict);
  verdict.judged = judged_part(scope, tables.traffic);
  verdict.gaps = gaps_in(scope);
  if (verdict.gaps.has_no_work && scope.trace.recorded) {
    for (const Found<Unfinished>& hang : Unfinished::among(scope.trace.recorded->standstills))
      verdict.findings.push_back({hang.facts, hang.focus});
  }
  if (scope.trace.timeline == Timeline::none || scope.chosen.empty() || verdict.gaps.has_no_work ||
      has_no_workers(scope.trace))
    return verdict;

  const WaitStates waits(scope);
  verdict.ties = ties_in(scope);
  if (scope.trace.timeline == Timeline::instrumented) verdict.waits = summary_of(scope, waits);
  if (const std::optional<GpuJob> job = GpuJob::of(scope, waits, step)) {
    judge_gpus(*job, scope, waits, step, verdict);
    return verdict;
  }
  const std::vector<RankUse> ranks = use_of_ranks(scope, waits);
  note_uses(ranks, verdict.waits, verdict.judged);

  const Pricer pricer(scope, waits, ranks);
  const FurtherPasses passes(scope, waits, pricer, tables);
  Evidence evidence{.functions = scope.trace.functions,
                    .sites = scope.trace.sites,
                    .events = passes,
                    .message_sites = message_sites_of(tables.sites, scope.trace),
                    .flows = tables.traffic.flows};
  if (verdict.waits) evidence.waits = verdict.waits->by_site;
  if (!scope.graph.is_empty()) evidence.critical_path = critical_path_of(scope, waits);
  if (scope.trace.recorded) evidence.standstills = scope.trace.recorded->standstills;

  const LoopFinder finder(main_threads_of(scope, waits, ranks, evidence.waits), pricer, main_uses(ranks), step);
  verdict.iterations = iterations_of(finder.main_loop());
  std::optional<Outcome> on_ideal_network;
  if (!scope.hides_waits()) {
    EvenWork even{finder.even_work(), {}};
    if (!finder.main_loop().has_whole_iterations)
      even.most_in_turns = evidence.critical_path ? evidence.critical_path->in_turns : 0;
    Accounts accounts = accounts_of_threads(scope, ranks, pricer, even, !verdict.gaps.missing_ranks.empty());
    enter_threads(scope, ranks, accounts, evidence);
    on_ideal_network = std::move(accounts.on_ideal_network);
  }
  verdict.ledger = evidence.ledger;
  if (verdict.ledger.workers > 0) verdict.judged.all_time = verdict.ledger.judged();
  evidence.judged = verdict.judged;
  evidence.loops = finder.loops(verdict.judged, on_ideal_network);

  rank_findings(detect(evidence), verdict);
  verdict.critical_path = std::move(evidence.critical_path);
  return verdict;
}

}  // namespace ranksight
