#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <span>

#include "render/html.hpp"

namespace ranksight {

// A square of exact amounts, with the same labels on both axes.
struct HeatGrid {
  static constexpr std::uint64_t nothing = std::numeric_limits<std::uint64_t>::max();

  std::vector<std::string> labels;
  std::function<void(std::size_t row, std::span<std::uint64_t> cells)> fill_row;  // called from any thread
  std::uint64_t greatest = 0;

  // A cell of 1500 with 3 decimals reads "1.500 UNIT".
  int decimals = 0;
  std::string unit{};
  std::function<std::string(double)> legend_text{};  // of a cell

  // The read-out is "ROW_WORDS label COLUMN_WORDS label: amount".
  std::string row_words{};
  std::string column_words{};
  std::string caption{};
};

struct HeatMapStyle {
  // The ends of the colour scale, in cells. Amounts past an end get its colour.
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  bool dark_is_high = false;
  bool by_distance = false;  // at first: each row is turned left by its number
  bool interactive = true;   // else a coarse picture alone, which is far smaller
};

// With more labels than this, a cell stands for a block, and shows the block's least amount and where that is.
constexpr std::size_t most_heat_cells = 1024;

// With axes and a legend. Where scripts run it has pan and zoom, a read-out and a magnifier.
Html html_heat_map(const HeatGrid& grid, const HeatMapStyle& style);

}  // namespace ranksight
