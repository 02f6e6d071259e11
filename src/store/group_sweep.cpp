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
  std::pair<std::size_t, std::uint32_t> reached;  // by the lane: its cell and its value
  const std::function<void(std::span<const Change>)> take = [&](std::span<const Change> changes) {
    while (!changes.empty() && changes.back().time == edges.back()) changes = changes.first(changes.size() - 1);
    auto number = static_cast<std::uint32_t>(moves_.size());
    moves_.resize(number + changes.size());
    auto [cell, value] = reached;
    for (const Change& change : changes) {
      cell =
          level ? static_cast<std::size_t>((change.time - edges.front()) >> *level) : cell_of(change.time, edges, cell);
      Move& move = moves_[number];
      move.rest = edges[cell + 1] - change.time;
      move.from = value;
      move.to = value = change.value;
      move.next = std::exchange(first_moves_[cell], number++);
    }
    reached = {cell, value};
  };
  for (const LaneId lane : lanes) {
    reached = {};
    read_changes(index_.lane(lane), clocks_.of(lane), colouring_, {edges.front(), edges.back()}, take);
    if (moves_.size() > most_moves_ + lanes.size() && edges.size() > 2) return false;
  }
  return true;
}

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
    if (std::exchange(holdings_[move.to].is_listed, true)) continue;
    holdings_[move.to].place = static_cast<std::uint32_t>(listed_.size());
    listed_.push_back(move.to);
  }
  moved_count_ = count;
}

inline void GroupSweep::close_cell() {
  for (const std::uint32_t value : moved()) {
    Holding& holding = holdings_[value];
    holding = {.lanes = holding.lanes + holding.more_lanes, .place = holding.place, .is_listed = true};
  }
}

void GroupSweep::drop_vacant() {
  std::erase_if(listed_,
                [this](std::uint32_t value) { return !(holdings_[value].is_listed = holdings_[value].lanes > 0); });
  for (std::uint32_t place = 0; place < listed_.size(); ++place) holdings_[listed_[place]].place = place;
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

// The shares stay in place from cell to cell, and only those of the values that move are worked out anew.
void GroupSweep::run(std::span<const LaneId> lanes, std::span<const Time> edges, const Even& even, const Mixed& mixed) {
  constexpr std::size_t cells_between_drops = 128;
  in_parts(lanes, edges, 0, [&](std::size_t first, std::span<const Time> part) {
    Time width = 0;
    const auto renew = [&](std::span<const std::uint32_t> values) {
      shares_.resize(listed_.size());
      for (const std::uint32_t value : values) shares_[holdings_[value].place] = share_of(value, width);
    };
    for (std::size_t cell = 0, most_listed = 0; cell < first_moves_.size(); ++cell) {
      if (cell % cells_between_drops == 0 || listed_.size() > most_listed || width != part[cell + 1] - part[cell]) {
        drop_vacant();
        most_listed = 2 * listed_.size();
        width = part[cell + 1] - part[cell];
        renew(listed_);
      }
      if (listed_.size() == 1 && first_moves_[cell] == no_move) {
        even(first + cell, first + cell + 1, listed_.front());
        continue;
      }
      open_cell(cell);
      renew(moved());
      mixed(first + cell, shares_);
      close_cell();
      renew(moved());
    }
  });
}

std::span<const std::uint32_t> GroupSweep::winners(std::span<const LaneId> lanes, std::span<const Time> edges) {
  winners_.resize(edges.size() - 1);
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
        winner = colouring_.better(winner, share_of(value, width));
        usual = colouring_.better(usual, {value, holdings_[value].lanes + holdings_[value].more_lanes});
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
