#pragma once

#include <optional>
#include <span>

#include "analysis/lane_painter.hpp"
#include "store/row_sweep.hpp"
#include "store/zoom_levels.hpp"

namespace ranksight {

// Fills the rows of one frame, for one worker.
template <class Value>
class RowPainter {
 public:
  // The cells between `edges` are of equal width. If there are `levels`, it is a power of two that divides the edges.
  RowPainter(const Picture& picture, const ZoomLevels* levels, std::span<const Time> edges)
      : colouring_(picture.colouring),
        sweep_(picture.index, picture.clocks, picture.colouring),
        lane_painter_(picture),
        levels_(levels),
        edges_(edges) {}

  // `level_row` is the row's number in the levels.
  void paint(std::span<const LaneId> lanes, std::size_t level_row, std::span<Value> cells) {
    std::size_t done = 0;
    if (levels_) levels_->container().decoding([&] { done = copy_tiles(lanes, levels_->row(level_row), cells); });
    sum(lanes, done, cells.size(), cells);
  }

 private:
  std::uint64_t cell_width() const { return static_cast<std::uint64_t>(edges_[1] - edges_[0]); }

  // Also sums the cells between the tiles. Returns the cell after the last tile.
  std::size_t copy_tiles(std::span<const LaneId> lanes, RowTiles tiles, std::span<Value> cells) {
    const auto level = static_cast<unsigned>(std::countr_zero(cell_width()));
    const std::int64_t first_cell = edges_.front() >> level;
    std::size_t done = 0;
    for (std::size_t at = 0, count = 0; at < cells.size(); at += count) {
      const std::int64_t cell = first_cell + static_cast<std::int64_t>(at);
      const std::size_t skipped = static_cast<std::size_t>(cell) % tile_cells;
      count = std::min(tile_cells - skipped, cells.size() - at);
      if (!is_tile(level, cell >> tile_bits)) continue;
      const std::string_view bytes = tiles.find(tile_key(level, static_cast<std::uint64_t>(cell >> tile_bits)));
      if (bytes.empty()) continue;
      sum(lanes, done, at, cells);
      if (count == tile_cells) {
        decode_tile(bytes, colouring_.value_count, cells.subspan(at).template first<tile_cells>());
      } else {
        decode_tile(bytes, colouring_.value_count, std::span(tile_));
        std::copy_n(&tile_[skipped], count, &cells[at]);
      }
      done = at + count;
    }
    return done;
  }

  void sum(std::span<const LaneId> lanes, std::size_t first, std::size_t last, std::span<Value> cells) {
    if (first == last) return;
    const std::span<Value> out = cells.subspan(first, last - first);
    if (lanes.size() == 1 && !colouring_.marks && std::has_single_bit(cell_width())) {
      lane_painter_.paint(lanes.front(), edges_[first], static_cast<unsigned>(std::countr_zero(cell_width())), out);
      return;
    }
    if (lanes.size() > 1) {
      std::ranges::transform(sweep_.group().winners(lanes, edges_.subspan(first, out.size() + 1)), out.begin(),
                             [](std::uint32_t value) { return static_cast<Value>(value); });
      return;
    }
    sweep_.run(
        lanes, edges_.subspan(first, out.size() + 1),
        [out](std::size_t from, std::size_t to, std::uint32_t value) {
          fill_cells(out.subspan(from, to - from), value);
        },
        [&](std::size_t cell, std::span<const Share> shares) {
          out[cell] = static_cast<Value>(colouring_.winner(shares).value());
        });
  }

  const Colouring& colouring_;
  RowSweep sweep_;
  LanePainter lane_painter_;
  const ZoomLevels* levels_;
  std::span<const Time> edges_;
  std::array<Value, tile_cells> tile_{};
};

}  // namespace ranksight
