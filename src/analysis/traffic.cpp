#include "analysis/traffic.hpp"

#include <algorithm>
#include <functional>
#include <map>

namespace ranksight {

namespace {

constexpr std::size_t most_in_table = 16'000;

// Sorts the volumes, and leaves one sum for each key.
template <class Volume, class Key>
void join_equals(std::vector<Volume>& volumes, Key key) {
  if (!std::ranges::is_sorted(volumes, {}, key)) std::ranges::stable_sort(volumes, {}, key);
  std::size_t kept = 0;
  for (const Volume& volume : volumes) {
    if (kept == 0 || std::invoke(key, volumes[kept - 1]) != std::invoke(key, volume)) {
      volumes[kept++] = volume;
    } else {
      volumes[kept - 1].messages += volume.messages;
      volumes[kept - 1].bytes += volume.bytes;
    }
  }
  volumes.resize(kept);
}

}  // namespace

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
  if (volumes_.size() >= most_in_table) list_volumes();
}

void TrafficSums::list_volumes() {
  const std::size_t first = listed_.size();
  for (const auto& [key, volume] : volumes_) listed_.push_back({key, volume.messages, volume.bytes});
  volumes_.clear();
  std::ranges::sort(std::span(listed_).subspan(first), {}, &Listed::key);
  if (listed_.size() < 4 * std::max(listed_when_joined_, most_in_table)) return;
  join_equals(listed_, &Listed::key);
  listed_when_joined_ = listed_.size();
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
  listed_.insert(listed_.end(), other.listed_.begin(), other.listed_.end());
  for (const auto& [key, theirs] : other.volumes_) listed_.push_back({key, theirs.messages, theirs.bytes});
  for (const auto& [key, theirs] : other.collectives_) collectives_[key].merge(theirs);
}

void TrafficSums::renumber(const IdMap& ids) {
  list_volumes();
  for (Listed& one : listed_) {
    const std::uint64_t lane = raw(ids.of(LaneId{static_cast<std::uint32_t>(one.key >> 33U)}));
    one.key = lane << 33U | one.key << 31U >> 31U;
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

Traffic TrafficSums::result() {
  list_volumes();
  Traffic traffic;
  traffic.flows.reserve(listed_.size());
  for (const auto& [key, messages, bytes] : std::exchange(listed_, {})) {
    const Lane& lane = trace_.lanes[LaneId{static_cast<std::uint32_t>(key >> 33U)}];
    if (!question_.selection.includes(lane)) continue;
    Flow flow{lane.rank, static_cast<Rank>(key), messages, bytes};
    if (flow.to == no_rank) {
      traffic.without_peer += messages;
      continue;
    }
    if ((key >> 32U) % 2 == 1) std::swap(flow.from, flow.to);
    traffic.flows.push_back(flow);
    traffic.messages += messages;
    traffic.bytes += bytes;
  }
  join_equals(traffic.flows, [](const Flow& flow) { return std::pair(flow.from, flow.to); });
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
