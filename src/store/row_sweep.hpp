#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "store/group_sweep.hpp"

namespace ranksight {

// Sums exactly where the lanes of one row spend each cell of time. One worker uses it for one row after another.
class RowSweep {
 public:
  RowSweep(const Index& index, const Clocks& clocks, const Colouring& colouring)
      : index_(index),
        clocks_(clocks),
        colouring_(colouring),
        places_(colouring.value_count),
        group_(index, clocks, colouring) {}

  // Cell i is from edges[i] to edges[i + 1], in the run's time. In order of cells, calls
  //   even(first, last, value)   for cells from `first` up to `last` in which every lane has this value throughout, or
  //   mixed(cell, shares)        with a share for each value in the cell, and maybe some of no time, in any order.
  template <class Even, class Mixed>
  void run(std::span<const LaneId> lanes, std::span<const Time> edges, Even even, Mixed mixed) {
    if (lanes.size() == 1) {
      sweep_lane(lanes.front(), edges, even, mixed);
    } else {
      group_.run(lanes, edges, even, mixed);
    }
  }

  GroupSweep& group() { return group_; }

 private:
  void add_share(std::uint32_t value, Int128 time) {
    if (time == 0) return;
    std::uint32_t& place = places_[value];
    if (place < shares_.size() && shares_[place].value() == value) {
      shares_[place].add(time);
    } else {
      place = static_cast<std::uint32_t>(shares_.size());
      shares_.emplace_back(value, time);
    }
  }

  template <class Even, class Mixed>
  void sweep_lane(LaneId lane, std::span<const Time> edges, Even& even, Mixed& mixed) {
    std::size_t cell = 0;
    Change latest{edges.front(), 0};
    shares_.clear();
    const auto advance = [&](const Change& next) {
      if (cell + 1 < edges.size() && next.time >= edges[cell + 1]) {
        if (!shares_.empty()) {
          add_share(latest.value, edges[cell + 1] - latest.time);
          mixed(cell++, std::span(shares_));
          shares_.clear();
        }
        const std::size_t reached = cell_of(next.time, edges, cell);
        if (reached > cell) even(cell, reached, latest.value);
        latest.time = edges[cell = reached];
      }
      add_share(latest.value, next.time - latest.time);
      latest = next;
    };
    read_changes(index_.lane(lane), clocks_.of(lane), colouring_, {edges.front(), edges.back()},
                 [&](std::span<const Change> changes) {
                   for (const Change& change : changes) advance(change);
                 });
    advance({edges.back(), 0});
  }

  const Index& index_;
  const Clocks& clocks_;
  const Colouring& colouring_;
  std::vector<Share> shares_;
  std::vector<std::uint32_t> places_;  // by value: where it is in shares_, if it is there
  GroupSweep group_;
};

}  // namespace ranksight
