#include "verdict/detectors/thread_imbalance.hpp"

#include <algorithm>
#include <numeric>

#include "verdict/evidence/evidence.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

Int128 idle_beside_main(const RankThreads& rank) {
  return std::min(rank.idle, Int128{rank.workers.serial} * (rank.workers.lanes.size() - 1));
}

Int128 idle_in_regions(const RankThreads& rank) { return rank.idle - idle_beside_main(rank); }

// With the rank that loses most as its facts. Empty if the loss is small.
std::optional<Found<const RankThreads*>> loss_in_teams(const Evidence& evidence, Int128 (*idle_of)(const RankThreads&),
                                                       FunctionId ThreadTeam::* function) {
  Int128 lost = 0;
  std::vector<Time> by_rank(evidence.judged.ranks.size());
  for (const RankThreads& rank : evidence.threads) {
    lost += idle_of(rank);
    by_rank[rank.rank] = static_cast<Time>(idle_of(rank) / rank.workers.lanes.size());
  }
  const double least = evidence.least_share(threshold::least_plain_loss);
  if (share(lost, evidence.ledger.judged()) < least) return std::nullopt;
  const RankThreads& worst = *std::ranges::max_element(evidence.threads, {}, idle_of);
  std::vector<std::uint32_t> ranks;
  for (const RankThreads& rank : evidence.threads) {
    if (2 * idle_of(rank) >= idle_of(worst)) ranks.push_back(rank.rank);
  }
  Focus focus = evidence.focus_on(ranks);
  focus.lanes = worst.workers.lanes;
  const Function& named = evidence.functions[worst.workers.*function];
  if (named.is_sampled() && !is_well_sampled(static_cast<double>(std::ranges::max(worst.workers.useful)) / 2))
    return std::nullopt;
  focus.function = evidence.name_of(worst.workers.*function);
  focus.place = evidence.place_of(named.defined_at);
  return {{&worst, std::move(focus), lost, evidence.events.saving_if_less_busy(by_rank), {{Cause::threads}, least}}};
}

}  // namespace

std::vector<Found<ThreadImbalance>> ThreadImbalance::find(const Evidence& evidence) {
  auto loss = loss_in_teams(evidence, idle_in_regions, &ThreadTeam::uneven_function);
  if (!loss) return {};
  std::vector<Time> work = loss->facts->workers.useful;
  work.front() -= loss->facts->workers.serial;
  ThreadImbalance facts{
      evidence.judged.ranks[loss->facts->rank].rank, work.size(), {}, std::ranges::max(work), std::ranges::min(work)};
  const double mean = std::accumulate(work.begin(), work.end(), 0.0) / static_cast<double>(work.size());
  for (Rank thread = 0; const Time own : work) {
    if (static_cast<double>(own) >= threshold::more_than_its_share * mean) facts.busiest.push_back(thread);
    ++thread;
  }
  return {{std::move(facts), std::move(loss->focus), loss->lost, loss->saving, std::move(loss->claim)}};
}

std::vector<Found<SerialThread>> SerialThread::find(const Evidence& evidence) {
  auto loss = loss_in_teams(evidence, idle_beside_main, &ThreadTeam::serial_function);
  if (!loss) return {};
  const RankThreads& worst = *loss->facts;
  return {{{evidence.judged.ranks[worst.rank].rank, worst.workers.lanes.size(), worst.workers.serial},
           std::move(loss->focus),
           loss->lost,
           loss->saving,
           std::move(loss->claim)}};
}

}  // namespace ranksight
