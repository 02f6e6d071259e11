#include "store/row_sweep.hpp"

#include <map>

namespace ranksight {

void RowSweep::gather_shifts(LaneId lane, std::span<const Time> edges) {
  std::size_t cell = 0;
  std::uint32_t current = 0;
  const auto shift = [&](std::uint32_t value, std::int64_t lanes, Time since) {
    Shift& sum = shifts_[pack(static_cast<std::uint32_t>(cell), value)];
    sum.lanes += lanes;
    sum.time += Int128{lanes} * (edges[cell + 1] - since);
  };
  read_changes(index_.lane(lane), clocks_.of(lane), colouring_, {edges.front(), edges.back()},
               [&](std::span<const Change> changes) {
                 for (const Change& change : changes) {
                   if (change.time == edges.back()) return;
                   cell = cell_of(change.time, edges, cell);
                   shift(current, -1, change.time);
                   shift(current = change.value, 1, change.time);
                 }
               });
}

void RowSweep::sweep_group(std::span<const LaneId> lanes, std::span<const Time> edges,
                           const std::function<void(std::size_t, std::size_t, std::uint32_t)>& even,
                           const std::function<void(std::size_t, std::span<Share>)>& mixed) {
  shifts_.clear();
  for (const LaneId lane : lanes) gather_shifts(lane, edges);
  std::vector<std::pair<std::uint64_t, Shift>> shifts(shifts_.begin(), shifts_.end());
  std::ranges::sort(shifts, {}, [](const auto& entry) { return entry.first; });

  std::map<std::uint32_t, std::int64_t> lanes_by_value = {{0, std::ssize(lanes)}};
  auto next = shifts.begin();
  for (std::size_t cell = 0; cell + 1 < edges.size();) {
    const std::size_t quiet_until = next == shifts.end() ? edges.size() - 1 : next->first >> 32U;
    if (quiet_until > cell && lanes_by_value.size() == 1) {
      even(cell, quiet_until, lanes_by_value.begin()->first);
      cell = quiet_until;
      continue;
    }
    shares_.clear();
    for (const auto& [value, count] : lanes_by_value) add_share(value, Int128{count} * (edges[cell + 1] - edges[cell]));
    for (; next != shifts.end() && next->first >> 32U == cell; ++next) {
      const auto value = static_cast<std::uint32_t>(next->first);
      add_share(value, next->second.time);
      if (next->second.lanes == 0) continue;
      std::int64_t& count = lanes_by_value[value];
      count += next->second.lanes;
      if (count == 0) lanes_by_value.erase(value);
    }
    std::erase_if(shares_, [](const Share& share) { return share.time() == 0; });
    mixed(cell++, shares_);
  }
}

}  // namespace ranksight
