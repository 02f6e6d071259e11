// The heat map that the terminal, the written page and the viewer all show.
#pragma once

#include <array>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "render/heat_scale.hpp"
#include "render/page.hpp"

namespace ranksight {

// A square of amounts, with the same labels on both axes.
struct HeatMap {
  static constexpr double nothing = std::numeric_limits<double>::infinity();
  static constexpr std::array legend_places = {0.0, 0.5, 1.0};

  std::vector<std::string> labels;
  std::vector<double> values;  // row by row; 0 stands for nothing
  std::function<std::string(double)> value_text;
  std::optional<HeatScale> chosen_scale{};

  // In place of `values`, for a map that is too large to copy or in which 0 is an amount. It needs a chosen scale, and
  // is called from any thread.
  std::function<void(std::size_t row, std::span<double> amounts)> fill_row{};

  // An amount or `nothing` for each label.
  void read_row(std::size_t row, std::span<double> amounts) const;

  // Unless one is chosen, it is linear from 0 to the greatest value.
  HeatScale scale() const;

  // The amounts at `legend_places`.
  std::vector<std::string> legend() const;

  // Row by row, numbers into the scale's shades, or -1 for nothing.
  std::vector<std::int32_t> shade_numbers() const;
};

// The most rows that `print_heat_map` can show on this page.
std::size_t heat_map_room(const Page& page);

// As figures if they fit, else as shades with a legend.
void print_heat_map(const HeatMap& map, Page& page);

}  // namespace ranksight
