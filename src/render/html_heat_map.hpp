#pragma once

#include "render/heat_map.hpp"
#include "render/html.hpp"

namespace ranksight {

// How a page shows a heat map, whose amounts it holds as whole numbers.
struct HeatFigure {
  double greatest = 0;  // of the amounts, which may lie past the scale

  // An amount of 1500 with 3 decimals reads "1.500 UNIT".
  int decimals = 0;
  std::string unit{};

  // The read-out is "ROW_WORDS label COLUMN_WORDS label: amount".
  std::string row_words{};
  std::string column_words{};
  std::string caption{};

  bool by_distance = false;  // at first: each row is turned left by its number
  bool interactive = true;   // else a coarse picture alone, which is far smaller
};

// With more labels than this, a cell stands for a block, and shows the block's least amount and where that is.
constexpr std::size_t most_heat_cells = 1024;

// With axes and a legend. Where scripts run it has pan and zoom, a read-out and a magnifier.
Html html_heat_map(const HeatMap& map, const HeatFigure& figure);

}  // namespace ranksight
