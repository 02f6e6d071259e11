#include "verdict/detectors/shared_core.hpp"

#include <algorithm>

#include "verdict/evidence/evidence.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

// The ranks of the worst one's host whose cores are all among its own.
SharedCore crowd_around(std::uint32_t worst, std::vector<std::uint32_t> RankCores::* cores, const Evidence& evidence) {
  const Judged& judged = evidence.judged;
  SharedCore crowd{.host = judged.ranks[worst].host, .cores = evidence.cores[worst].*cores};
  for (std::uint32_t rank = 0; rank < judged.ranks.size(); ++rank) {
    const std::vector<std::uint32_t>& own = evidence.cores[rank].*cores;
    if (judged.ranks[rank].host != crowd.host || own.empty() || !std::ranges::includes(crowd.cores, own)) continue;
    crowd.ranks.push_back(judged.ranks[rank].rank);
    crowd.workers += evidence.cores[rank].workers;
  }
  if (crowd.workers > crowd.cores.size())
    crowd.rival = crowd.ranks.size() > 1 ? SharedCore::Rival::other_ranks : SharedCore::Rival::own_threads;
  return crowd;
}

}  // namespace

std::vector<Found<SharedCore>> SharedCore::find(const Evidence& evidence) {
  const Judged& judged = evidence.judged;
  if (evidence.cores.empty() || evidence.ledger[Cause::starved] == 0) return {};
  const auto starved_share = [&](std::uint32_t rank) {
    return share(judged.ranks[rank].starved, Int128{judged.length} * evidence.cores[rank].workers);
  };
  const std::uint32_t worst = std::ranges::max(judged.chosen, {}, starved_share);
  if (starved_share(worst) < threshold::least_starved_share ||
      !is_well_sampled(static_cast<double>(judged.ranks[worst].starved)))
    return {};

  SharedCore facts = crowd_around(worst, &RankCores::allowed, evidence);
  if (facts.rival == Rival::other_programs) facts = crowd_around(worst, &RankCores::used, evidence);
  if (facts.rival == Rival::other_programs) facts.ranks = {judged.ranks[worst].rank};
  facts.starved_share = starved_share(worst);
  std::vector<std::uint32_t> ranks;
  std::ranges::copy_if(judged.chosen, std::back_inserter(ranks), [&](std::uint32_t rank) {
    return 3 * starved_share(rank) >= starved_share(worst) ||
           std::ranges::binary_search(facts.ranks, judged.ranks[rank].rank);
  });
  // A rank that spins in MPI keeps the core from the one that it waits for, which looks like a slow network.
  const Time saving = evidence.events.saving_without_starving(facts.rival == Rival::other_ranks ? Network::ideal
                                                                                                : Network::as_recorded);
  return {{std::move(facts),
           evidence.focus_on(ranks),
           std::max(evidence.ledger[Cause::starved], Int128{saving} * evidence.ledger.workers),
           saving,
           {{Cause::starved, Cause::threads, Cause::imbalance, Cause::serialisation, Cause::transfer},
            evidence.least_share(threshold::least_plain_loss)}}};
}

}  // namespace ranksight
