#pragma once

#include <functional>
#include <span>
#include <vector>

#include "store/index.hpp"
#include "store/lane_changes.hpp"

namespace ranksight {

// The cell that holds `time`, searching on from `cell`; the number of cells for their very end.
inline std::size_t cell_of(Time time, std::span<const Time> edges, std::size_t cell) {
  std::size_t stride = 1;
  for (; cell + stride < edges.size() && edges[cell + stride] <= time; stride *= 2) cell += stride;
  while ((stride /= 2) > 0) cell += cell + stride < edges.size() && edges[cell + stride] <= time ? stride : 0;
  return cell;
}

// A RowSweep for a row of several lanes. It counts how many lanes have each value, and goes through their changes cell
// by cell.
class GroupSweep {
 public:
  using Even = std::function<void(std::size_t first, std::size_t last, std::uint32_t value)>;
  using Mixed = std::function<void(std::size_t cell, std::span<const Share> shares)>;

  // No more than `most_moves` changes are held at once, unless they lie in one cell.
  GroupSweep(const Index& index, const Clocks& clocks, const Colouring& colouring, std::size_t most_moves = 1U << 17U)
      : index_(index), clocks_(clocks), colouring_(colouring), most_moves_(most_moves) {}

  void run(std::span<const LaneId> lanes, std::span<const Time> edges, const Even& even, const Mixed& mixed);

  // Only the winner of each cell, whose cost does not grow with the values that stay as they are.
  std::span<const std::uint32_t> winners(std::span<const LaneId> lanes, std::span<const Time> edges);

 private:
  static constexpr std::uint32_t no_move = std::numeric_limits<std::uint32_t>::max();

  // A lane goes from one value to another.
  struct Move {
    Time rest;  // of the cell
    std::uint32_t from;
    std::uint32_t to;
    std::uint32_t next;  // in the same cell
  };

  // Of one value. All is 0 between sweeps.
  struct Holding {
    Int128 more_time = 0;  // in the current cell, than if no lane moved
    std::int32_t lanes = 0;
    std::int32_t more_lanes = 0;
    std::uint32_t place = 0;  // in `listed_`, if it is there
    bool is_moved = false;
    bool is_listed = false;
  };

  void in_parts(std::span<const LaneId> lanes, std::span<const Time> edges, std::size_t first,
                const std::function<void(std::size_t first, std::span<const Time> edges)>& walk);
  bool gather(std::span<const LaneId> lanes, std::span<const Time> edges);
  void open_cell(std::size_t cell);
  void close_cell();
  void drop_vacant();
  Share most_held() const;
  std::span<const std::uint32_t> moved() const { return {moved_.data(), moved_count_}; }
  Share share_of(std::uint32_t value, Time width) const {
    return {value, Int128{holdings_[value].lanes} * width + holdings_[value].more_time};
  }

  const Index& index_;
  const Clocks& clocks_;
  const Colouring& colouring_;
  std::size_t most_moves_;
  std::vector<Move> moves_;
  std::vector<std::uint32_t> first_moves_;  // by cell
  std::vector<Holding> holdings_;           // by value
  std::vector<std::uint32_t> listed_;       // the values that lanes have, and some that they had
  std::vector<std::uint32_t> moved_;        // those that lanes take or leave in the current cell
  std::size_t moved_count_ = 0;
  std::vector<Share> shares_;
  std::vector<std::uint32_t> winners_;
};

}  // namespace ranksight
