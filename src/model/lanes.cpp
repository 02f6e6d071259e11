#include "model/lanes.hpp"

#include <fmt/format.h>

#include <array>
#include <tuple>

#include "model/limits.hpp"

namespace ranksight {

std::string_view name_of(LaneKind kind) {
  constexpr std::array<std::string_view, 3> names = {"thread", "gpu", "side"};
  return names.at(raw(kind));
}

LaneId LaneTable::add(Lane lane) {
  const std::scoped_lock lock(mutex_);
  lane_limit.check(std::size_t{size()} + 1);
  return LaneId{lanes_.append(std::move(lane))};
}

void LaneTable::cover(LaneId id, const Extent& extent) {
  const std::scoped_lock lock(mutex_);
  edit(id).extent.cover(extent);
}

void LaneTable::seal() {
  order_.clear();
  for (std::uint32_t index = 0; index < size(); ++index) order_.push_back(LaneId{index});
  std::ranges::stable_sort(order_, {}, [this](LaneId id) {
    const Lane& lane = (*this)[id];
    return std::tuple(lane.kind == LaneKind::side, lane.rank, lane.kind, lane.device, lane.thread,
                      std::string_view(lane.name), lane.tiebreak);
  });
  shown_count_ = 0;
  ranks_.clear();
  rank_starts_.clear();
  for (std::uint32_t number = 0; number < order_.size(); ++number) {
    Lane& lane = edit(order_[number]);
    lane.number = number;
    if (lane.kind == LaneKind::side) continue;
    ++shown_count_;
    if (!ranks_.empty() && ranks_.back() == lane.rank) continue;
    ranks_.push_back(lane.rank);
    rank_starts_.push_back(number);
  }
  rank_starts_.push_back(shown_count_);
}

std::size_t LaneTable::position_of(Rank rank) const {
  if (const auto guess = static_cast<std::size_t>(rank); guess < ranks_.size() && ranks_[guess] == rank) return guess;
  const auto found = std::ranges::lower_bound(ranks_, rank);
  return found != ranks_.end() && *found == rank ? static_cast<std::size_t>(found - ranks_.begin()) : ranks_.size();
}

std::span<const LaneId> LaneTable::lanes_at(std::size_t position) const {
  return all().subspan(rank_starts_[position], rank_starts_[position + 1] - rank_starts_[position]);
}

Place LaneTable::place(LaneId id) const {
  const Lane& lane = (*this)[id];
  return {lane.number, 0, fmt::format("rank {}, thread {}", lane.rank, lane.thread)};
}

}  // namespace ranksight
