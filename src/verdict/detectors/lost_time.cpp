#include "verdict/detectors/lost_time.hpp"

#include <algorithm>

#include "verdict/evidence/call_costs.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

std::optional<CallCost> call_behind(Cause cause, const Evidence& evidence) {
  if (cause == Cause::transfer) {
    const std::vector<CallCost> costs = call_costs(evidence);
    const auto other = std::ranges::find(costs, CallSize::other, &CallCost::size);
    if (!costs.empty()) return other == costs.end() ? costs.front() : *other;
  }
  const auto blind = std::ranges::max_element(evidence.blind_calls, {}, [](const auto& one) { return one.second; });
  if (cause != Cause::unexplained || blind == evidence.blind_calls.end() ||
      share(evidence.on_all_workers(blind->second), evidence.ledger[cause]) < threshold::next_to_no_work)
    return std::nullopt;
  return CallCost{.call = {evidence.functions[blind->first].name}, .moving = blind->second};
}

}  // namespace

std::vector<Found<LostTime>> LostTime::find(const Evidence& evidence) {
  const Ledger& ledger = evidence.ledger;
  std::vector<Found<LostTime>> found;
  // The last waits of a job that did not finish have no end to follow.
  if (ledger.judged() == 0 || !evidence.standstills.empty()) return found;
  const Cause largest =
      std::ranges::max(all_causes, {}, [&](Cause cause) { return is_loss(cause) ? ledger[cause] : 0; });
  for (const Cause cause : all_causes) {
    double least = evidence.least_share(threshold::least_vague_loss);
    // A run that ails has some finding, however its losses are spread.
    if (cause == largest && evidence.is_ailing()) least = std::min(least, ledger.share_of(cause) / 2);
    if (!is_loss(cause) || ledger.share_of(cause) < least) continue;
    const std::optional<CallCost> call = call_behind(cause, evidence);
    found.push_back({{call},
                     call ? Focus{.function = call->call.function, .place = call->call.place} : Focus{},
                     ledger[cause],
                     cause == Cause::unexplained ? std::nullopt : std::optional(ledger.span_of(ledger[cause])),
                     {{cause}, least}});
  }
  return found;
}

}  // namespace ranksight
