#pragma once

#include <functional>
#include <string>
#include <vector>

#include "render/page.hpp"

namespace ranksight {

// A square of amounts, with the same labels on both axes.
struct HeatMap {
  std::vector<std::string> labels;
  std::vector<double> values;  // row by row; 0 is nothing
  std::function<std::string(double)> value_text;
};

// The most rows that `print_heat_map` can show on this page.
std::size_t heat_map_room(const Page& page);

// As figures if they fit, else as shades with a legend.
void print_heat_map(const HeatMap& map, Page& page);

}  // namespace ranksight
