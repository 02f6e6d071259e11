#include "verdict/detectors/exposed_communication.hpp"

#include "verdict/evidence/evidence.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {

std::vector<Found<ExposedCommunication>> ExposedCommunication::find(const Evidence& evidence) {
  constexpr std::size_t most_named = 3;
  if (!evidence.gpus) return {};
  const auto& [job, pricer] = *evidence.gpus;
  const Int128 lost = job.time_of(Doing::moving);
  const double least = evidence.least_share(threshold::least_vague_loss);
  ExposedCommunication facts{.room = evidence.ledger.span_of(job.free_computing)};
  for (const CollectiveUse& one : job.tables.collectives) {
    if (facts.collectives.size() < most_named && share(one.exposed_moving, lost) >= threshold::notable_steady_share)
      facts.collectives.push_back(one);
  }
  if (facts.collectives.empty() || share(lost, evidence.ledger.judged()) < least) return {};
  Focus focus{.window = job.usual_step, .function = facts.collectives.front().name};
  return {{std::move(facts),
           std::move(focus),
           lost,
           pricer.saving({.has_ideal_network = true}),
           {{Cause::transfer}, least}}};
}

}  // namespace ranksight
