#include "analysis/traffic.hpp"

#include <algorithm>
#include <functional>

namespace ranksight {

void TrafficSums::add(const Batch& batch) {
  for (const Transfer& transfer : batch.transfers) {
    if (transfer.operation > Operation::send || (transfer.internal && !question_.internal)) continue;
    const std::uint32_t inbound = transfer.operation == Operation::get ? 1 : 0;
    Volume& volume = volumes_[pack(2 * raw(transfer.lane) + inbound, static_cast<std::uint32_t>(transfer.peer))];
    ++volume.messages;
    volume.bytes += transfer.bytes;
  }
}

void TrafficSums::merge(const TrafficSums& other) {
  for (const auto& [key, theirs] : other.volumes_) {
    Volume& ours = volumes_[key];
    ours.messages += theirs.messages;
    ours.bytes += theirs.bytes;
  }
}

void TrafficSums::renumber(const IdMap& ids) {
  for (const auto& [key, volume] : std::exchange(volumes_, {})) {
    const std::uint64_t lane = raw(ids.of(LaneId{static_cast<std::uint32_t>(key >> 33U)}));
    volumes_[lane << 33U | key << 31U >> 31U] = volume;
  }
}

Traffic TrafficSums::result() const {
  Traffic traffic;
  std::vector<Flow> parts;
  for (const auto& [key, volume] : volumes_) {
    const Lane& lane = trace_.lanes[LaneId{static_cast<std::uint32_t>(key >> 33U)}];
    if (!question_.selection.includes(lane)) continue;
    Flow flow{lane.rank, static_cast<Rank>(key), volume.messages, volume.bytes};
    if (flow.to == no_rank) {
      traffic.without_peer += flow.messages;
      continue;
    }
    if ((key >> 32U) % 2 == 1) std::swap(flow.from, flow.to);
    parts.push_back(flow);
  }
  const auto ends = [](const Flow& flow) { return std::pair(flow.from, flow.to); };
  std::ranges::sort(parts, {}, ends);
  for (const Flow& part : parts) {
    if (traffic.flows.empty() || ends(traffic.flows.back()) != ends(part))
      traffic.flows.push_back({part.from, part.to});
    traffic.flows.back().messages += part.messages;
    traffic.flows.back().bytes += part.bytes;
    traffic.messages += part.messages;
    traffic.bytes += part.bytes;
  }
  return traffic;
}

std::vector<Flow> heaviest_flows(const Traffic& traffic, std::size_t count) {
  std::vector<Flow> heaviest(std::min(count, traffic.flows.size()));
  std::ranges::partial_sort_copy(traffic.flows, heaviest, [](const Flow& one, const Flow& other) {
    return std::tuple(other.bytes, other.messages, one.from, one.to) <
           std::tuple(one.bytes, one.messages, other.from, other.to);
  });
  return heaviest;
}

}  // namespace ranksight
