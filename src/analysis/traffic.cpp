#include "analysis/traffic.hpp"

#include <algorithm>
#include <functional>
#include <map>

namespace ranksight {

void TrafficSums::add(const Batch& batch) {
  for (const Transfer& transfer : batch.transfers) add(transfer, {1, transfer.bytes});
  for (const auto& [row, amounts] : batch.sums)
    add(row, {amounts.count, row.operation == Operation::barrier ? 0 : amounts.total});
}

void TrafficSums::add(const Transfer& transfer, const Volume& volume) {
  if (transfer.internal && !question_.internal) return;
  if (transfer.operation > Operation::send) {
    add_collective(transfer, volume);
    return;
  }
  const std::uint32_t inbound = transfer.operation == Operation::get ? 1 : 0;
  volumes_[pack(2 * raw(transfer.lane) + inbound, static_cast<std::uint32_t>(transfer.peer))].merge(volume);
}

// GASNet's barriers have types and no function, and one of two phases has a second row for the time between them.
void TrafficSums::add_collective(const Transfer& transfer, const Volume& volume) {
  const Operation operation = transfer.operation;
  if (operation != Operation::barrier && operation != Operation::collective && operation != Operation::collective_start)
    return;
  if (transfer.type == TransferType::notify_wait) return;
  const ContextId call = transfer.type == TransferType::none ? transfer.context : ContextId::idle;
  if (trace_.innermost(call).role.stage != Stage::none) return;  // MPI_Init and MPI_Finalize only tie ranks together
  const std::uint32_t is_barrier = operation == Operation::barrier ? 1 : 0;
  collectives_[pack(2 * raw(transfer.lane) + is_barrier, raw(trace_.contexts[call].function))].merge(volume);
}

void TrafficSums::merge(const TrafficSums& other) {
  for (const auto& [key, theirs] : other.volumes_) volumes_[key].merge(theirs);
  for (const auto& [key, theirs] : other.collectives_) collectives_[key].merge(theirs);
}

void TrafficSums::renumber(const IdMap& ids) {
  for (const auto& [key, volume] : std::exchange(volumes_, {})) {
    const std::uint64_t lane = raw(ids.of(LaneId{static_cast<std::uint32_t>(key >> 33U)}));
    volumes_[lane << 33U | key << 31U >> 31U] = volume;
  }
  for (const auto& [key, volume] : std::exchange(collectives_, {})) {
    const auto high = static_cast<std::uint32_t>(key >> 32U);
    const FunctionId function = ids.of(FunctionId{static_cast<std::uint32_t>(key)});
    collectives_[pack(2 * raw(ids.of(LaneId{high / 2})) + high % 2, raw(function))].merge(volume);
  }
}

void TrafficSums::list_collectives(Traffic& traffic) const {
  std::map<std::string_view, Volume> by_name;
  for (const auto& [key, volume] : collectives_) {
    if (!question_.selection.includes(trace_.lanes[LaneId{static_cast<std::uint32_t>(key >> 33U)}])) continue;
    const FunctionId function{static_cast<std::uint32_t>(key)};
    const Operation operation = (key >> 32U) % 2 == 1 ? Operation::barrier : Operation::collective;
    by_name[function == FunctionId::idle ? name_of(operation) : trace_.functions[function].name].merge(volume);
    traffic.collective_bytes += volume.bytes;
  }
  for (const auto& [name, volume] : by_name)
    traffic.collectives.push_back({std::string(name), volume.messages, volume.bytes});
  std::ranges::stable_sort(traffic.collectives, std::greater(),
                           [](const CollectiveVolume& one) { return std::pair(one.bytes, one.calls); });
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
  list_collectives(traffic);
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
