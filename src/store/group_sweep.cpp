#include "store/group_sweep.hpp"

#include <bit>
#include <optional>
#include <utility>

namespace ranksight {
namespace {

// Of cells that are all as wide, and by a power of two.
std::optional<int> level_of(std::span<const Time> edges) {
  const Time width = edges[1] - edges[0];
  const auto differs = [width](Time begin, Time end) { return end - begin != width; };
  if (!std::has_single_bit(static_cast<std::uint64_t>(width)) ||
      std::ranges::adjacent_find(edges, differs) != edges.end())
    return std::nullopt;
  return std::countr_zero(static_cast<std::uint64_t>(width));
}

}  // namespace

// False if the moves are too many.
bool GroupSweep::gather(std::span<const LaneId> lanes, std::span<const Time> edges) {
  moves_.clear();
  first_moves_.assign(edges.size() - 1, no_move);
  const std::optional<int> level = level_of(edges);
  std::size_t cell = 0;
  std::uint32_t current = 0;
  const std::function<void(std::span<const Change>)> take = [&](std::span<const Change> changes) {
    for (const Change& change : changes) {
      if (change.time == edges.back()) return;
      cell =
          level ? static_cast<std::size_t>((change.time - edges.front()) >> *level) : cell_of(change.time, edges, cell);
      const std::uint32_t next = std::exchange(first_moves_[cell], static_cast<std::uint32_t>(moves_.size()));
      moves_.push_back({edges[cell + 1] - change.time, std::exchange(current, change.value), change.value, next});
    }
  };
  for (const LaneId lane : lanes) {
    cell = current = 0;
    read_changes(index_.lane(lane), clocks_.of(lane), colouring_, {edges.front(), edges.back()}, take);
    if (moves_.size() > most_moves_ + lanes.size() && edges.size() > 2) return false;
  }
  return true;
}

// NOLINTNEXTLINE(misc-no-recursion): each call halves the cells
void GroupSweep::in_parts(std::span<const LaneId> lanes, std::span<const Time> edges, std::size_t first,
                          const std::function<void(std::size_t, std::span<const Time>)>& walk) {
  if (!gather(lanes, edges)) {
    const std::size_t middle = (edges.size() - 1) / 2;
    in_parts(lanes, edges.first(middle + 1), first, walk);
    in_parts(lanes, edges.subspan(middle), first + middle, walk);
    return;
  }
  holdings_.resize(colouring_.value_count);
  moved_.resize(colouring_.value_count + 1);
  holdings_[0] = {.lanes = static_cast<std::int32_t>(lanes.size()), .is_listed = true};
  listed_ = {0};
  walk(first, edges);
  for (const std::uint32_t value : listed_) holdings_[value] = {};
}

inline void GroupSweep::open_cell(std::size_t cell) {
  std::size_t count = 0;
  const auto shift = [&](std::uint32_t value, std::int32_t lanes, Time time) {
    Holding& holding = holdings_[value];
    holding.more_lanes += lanes;
    holding.more_time += time;
    moved_[count] = value;
    count += std::exchange(holding.is_moved, true) ? 0U : 1U;
  };
  for (std::uint32_t at = first_moves_[cell]; at != no_move; at = moves_[at].next) {
    const Move& move = moves_[at];
    shift(move.from, -1, -move.rest);
    shift(move.to, 1, move.rest);
    if (!std::exchange(holdings_[move.to].is_listed, true)) listed_.push_back(move.to);
  }
  moved_count_ = count;
}

inline void GroupSweep::close_cell() {
  for (const std::uint32_t value : moved()) {
    Holding& holding = holdings_[value];
    holding = {.lanes = holding.lanes + holding.more_lanes, .is_listed = true};
  }
}

void GroupSweep::drop_vacant() {
  std::erase_if(listed_,
                [this](std::uint32_t value) { return !(holdings_[value].is_listed = holdings_[value].lanes > 0); });
}

// The best of the values that no lane takes or leaves, with its lanes in place of a time; none if they have no lanes.
Share GroupSweep::most_held() const {
  std::uint64_t best = 0;
  for (const std::uint32_t value : listed_) {
    const auto lanes = static_cast<std::uint32_t>(holdings_[value].is_moved ? 0 : holdings_[value].lanes);
    const std::uint64_t standing = colouring_.marks && value != 0 && lanes > 0 ? std::uint64_t{1} << 63U : 0;
    best = std::max(best, standing | pack(lanes, ~value));
  }
  const std::uint64_t lanes = best << 1U >> 33U;
  return lanes == 0 ? Share(0, 0) : Share(~static_cast<std::uint32_t>(best), lanes);
}

void GroupSweep::run(std::span<const LaneId> lanes, std::span<const Time> edges, const Even& even, const Mixed& mixed) {
  in_parts(lanes, edges, 0, [&](std::size_t first, std::span<const Time> part) {
    for (std::size_t cell = 0; cell < first_moves_.size();) {
      std::size_t quiet_until = cell;
      while (listed_.size() == 1 && quiet_until < first_moves_.size() && first_moves_[quiet_until] == no_move)
        ++quiet_until;
      if (quiet_until > cell) {
        even(first + std::exchange(cell, quiet_until), first + quiet_until, listed_.front());
        continue;
      }
      open_cell(cell);
      shares_.resize(std::max(shares_.size(), listed_.size()));
      std::size_t count = 0;
      for (const std::uint32_t value : listed_) {
        shares_[count] = share_of(value, part[cell + 1] - part[cell]);
        count += shares_[count].time() > 0 ? 1U : 0U;
      }
      mixed(first + cell++, std::span(shares_).first(count));
      close_cell();
      if (listed_.size() > count + count / 4) drop_vacant();
    }
  });
}

std::span<const std::uint32_t> GroupSweep::winners(std::span<const LaneId> lanes, std::span<const Time> edges) {
  winners_.resize(edges.size() - 1);
  const auto better = [this](Share best, Share other) {
    return other.time() > 0 ? colouring_.better(best, other) : best;
  };
  in_parts(lanes, edges, 0, [&](std::size_t first, std::span<const Time> part) {
    Share usual = most_held();
    std::size_t most_listed = 0;
    for (std::size_t cell = 0; cell < first_moves_.size(); ++cell) {
      if (first_moves_[cell] == no_move) {
        winners_[first + cell] = usual.value();
        continue;
      }
      open_cell(cell);
      if (holdings_[usual.value()].is_moved) usual = most_held();
      const Time width = part[cell + 1] - part[cell];
      Share winner(usual.value(), usual.time() * width);
      for (const std::uint32_t value : moved()) {
        winner = better(winner, share_of(value, width));
        usual = better(usual, {value, holdings_[value].lanes + holdings_[value].more_lanes});
      }
      winners_[first + cell] = winner.value();
      close_cell();
      if (listed_.size() <= most_listed) continue;
      drop_vacant();
      most_listed = 2 * listed_.size();
    }
  });
  return winners_;
}

}  // namespace ranksight
