#include "verdict/detectors/bandwidth_bound.hpp"

#include "verdict/evidence/call_costs.hpp"

namespace ranksight {

std::vector<Found<BandwidthBound>> BandwidthBound::find(const Evidence& evidence) {
  std::optional<Found<CallCost>> loss = loss_to_calls(evidence, CallSize::large);
  if (!loss) return {};
  return {{{std::move(loss->facts)}, std::move(loss->focus), loss->lost, loss->saving, std::move(loss->claim)}};
}

}  // namespace ranksight
