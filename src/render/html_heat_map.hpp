#pragma once

#include <optional>

#include "render/heat_map.hpp"
#include "render/html.hpp"

namespace ranksight {

struct HeatMapStyle {
  std::string noun;  // what the labels name, for the caption and the read-out: "rank"

  // The ends of the colour scale, by default the least and the greatest value. Values past an end get its colour.
  // The scale is logarithmic if the values within it span more than two powers of ten, and then starts at their least.
  std::optional<double> low{};
  std::optional<double> high{};
};

// With axes and a legend. Pointing at a cell shows its labels and the text of its value, of which a map may have 65,535
// different ones. A cell takes at most 7 bytes of the page. Empty if the map is.
Html html_heat_map(const HeatMap& map, const HeatMapStyle& style);

}  // namespace ranksight
