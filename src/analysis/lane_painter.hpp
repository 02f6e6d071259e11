#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "store/lane_changes.hpp"
#include "store/zoom_levels.hpp"

namespace ranksight {

// A fixed length lets the compiler use vectors.
constexpr std::size_t fill_stride = 16;

template <class Value>
void fill_cells(std::span<Value> cells, std::uint32_t value) {
  for (; cells.size() >= fill_stride; cells = cells.subspan(fill_stride)) {
    std::fill_n(cells.data(), fill_stride, static_cast<Value>(value));
  }
  std::ranges::fill(cells, static_cast<Value>(value));
}

// The usual case of a RowSweep, just below the finest tiles: the longest share in each of one lane's cells, which are
// 2^level wide. Changes come about as often as cells there, so no branch may depend on how the two interleave.
class LanePainter {
 public:
  explicit LanePainter(const Picture& picture) : picture_(picture) {}

  template <class Value>
  void paint(LaneId lane, Time from, unsigned level, std::span<Value> cells) {
    sums_.resize(picture_.colouring.value_count);
    const auto edge = [=](std::size_t cell) { return from + (static_cast<Time>(cell) << level); };
    Change latest{from, 0};
    Share best;
    const auto advance = [&](const Change& next) {
      const auto cell = static_cast<std::size_t>((latest.time - from) >> level);
      const auto reached = static_cast<std::size_t>((next.time - from) >> level);
      if (cell == cells.size()) return;
      best = longer(best, add(latest.value, cell, std::min(next.time, edge(cell + 1)) - latest.time));
      cells[cell] = static_cast<Value>(best.value());
      // Cells past `reached` are painted over later.
      if (reached - cell <= fill_stride && cell + fill_stride < cells.size()) {
        std::fill_n(&cells[cell + 1], fill_stride, static_cast<Value>(latest.value));
      } else if (reached > cell) {
        fill_cells(cells.subspan(cell + 1, reached - cell - 1), latest.value);
      }
      const Time stays = reached == cell ? 1 : 0;
      const Time kept = static_cast<Time>(best.time()) * stays;
      best = longer(Share(best.value(), kept), add(latest.value, reached, (next.time - edge(reached)) * (1 - stays)));
      latest = next;
    };
    read_changes(picture_.index.lane(lane), picture_.clocks.of(lane), picture_.colouring, {from, edge(cells.size())},
                 [&](std::span<const Change> changes) {
                   for (const Change& change : changes) advance(change);
                 });
    advance({edge(cells.size()), 0});
    cells_before_ += cells.size() + 1;
  }

 private:
  struct Sum {
    std::uint64_t cell = 0;  // counted over all that were painted; the time is of this one only
    Time time = 0;
  };

  // The value's share of the cell so far.
  Share add(std::uint32_t value, std::size_t cell, Time time) {
    Sum& sum = sums_[value];
    sum = {cells_before_ + cell, sum.time * (sum.cell == cells_before_ + cell ? 1 : 0) + time};
    return {value, sum.time};
  }

  const Picture& picture_;
  std::vector<Sum> sums_;  // by value
  std::uint64_t cells_before_ = 0;
};

}  // namespace ranksight
