#pragma once

#include <array>
#include <vector>

#include "store/row_sweep.hpp"
#include "store/spill_buffer.hpp"
#include "store/zoom_levels.hpp"

namespace ranksight {

// Makes the tiles of one row after another. A tile is kept if it holds many steps, so the kept tiles of a row form a
// binary tree that is deep where the row is busy. The finest cells are summed from the steps, and every coarser one
// from the time sums of its two halves, since winners cannot be merged.
class LevelBuilder {
 public:
  explicit LevelBuilder(const Picture& picture)
      : picture_(picture),
        sweep_(picture.index, picture.clocks, picture.colouring),
        places_(picture.colouring.value_count) {}

  // Writes the tiles, then their directory, whose size it returns.
  std::uint64_t build(std::span<const LaneId> lanes, SpillBuffer& out);

 private:
  // A cell that waits for the one after it.
  struct Half {
    std::size_t begin = 0;  // of its shares
    Share winner;
  };

  struct Level {
    std::array<std::uint32_t, tile_cells> winners{};
    std::uint64_t cell = 0;  // the next to come, counted from time 0
    Half first_half;
    std::string tiles;  // not yet written: a level's tiles lie together, as they are read
    std::vector<std::pair<std::uint64_t, std::uint64_t>> entries;  // of those tiles
  };

  double steps_before(Time time) const;
  void descend(unsigned level, Time begin, double steps_at_begin, double steps_at_end);
  void plan_half_tile(unsigned level, Time begin, double steps);
  void sweep_planned();
  template <class Better>
  Share join(const Half& first, std::size_t middle, Better better);
  template <class Better>
  void add_cell(unsigned level, std::uint64_t cell, std::span<const Share> shares, Better better);
  void close_tile(unsigned level);
  void write_tiles(Level& level);

  const Picture& picture_;
  RowSweep sweep_;
  std::span<const LaneId> lanes_;
  std::vector<std::pair<StoredLane, RankClock>> stored_;
  SpillBuffer* out_ = nullptr;
  double busy_steps_ = 0;
  std::vector<Time> edges_;  // of the cells that are planned but not yet swept
  std::vector<unsigned> half_tile_levels_;
  double planned_steps_ = 0;
  std::vector<Share> shares_;  // a stack: those of each waiting half, the coarsest first
  std::size_t share_count_ = 0;
  std::vector<std::uint32_t> places_;  // by value; all 0 outside `join`
  std::vector<Level> levels_{top_level + 1};
  std::vector<std::pair<std::uint64_t, std::uint64_t>> directory_;
};

}  // namespace ranksight
