#include "verdict/detectors/traffic_hub.hpp"
#include <algorithm>
#include <unordered_map>
#include "verdict/evidence/evidence.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {

std::vector<Found<TrafficHub>> TrafficHub::find(const Evidence& evidence) {
  const std::size_t ranks = evidence.judged.chosen.size();
  if (evidence.gpus || !evidence.is_ailing() || ranks < threshold::least_ranks_round_a_hub) return {};
  std::unordered_map<Rank, TrafficHub> inflows;
  Int128 total = 0;
  for (const Flow& flow : evidence.flows) {
    if (flow.from == flow.to) continue;
    TrafficHub& inflow = inflows[flow.to];
    inflow.bytes += flow.bytes;
    inflow.messages += flow.messages;
    ++inflow.senders;
    total += flow.bytes;
  }
  if (total == 0) return {};
  auto [rank, hub] = *std::ranges::max_element(inflows, {}, [](const auto& one) { return one.second.bytes; });
  hub.share_of_bytes = share(hub.bytes, total);
  if (hub.share_of_bytes < threshold::hub_share || share(hub.senders, ranks - 1) < threshold::most_ranks) return {};
  if (hub.bytes < threshold::least_hub_bytes && hub.messages < threshold::least_hub_messages) return {};
  return {{hub, {.ranks = {rank}}}};
}

}  // namespace ranksight
