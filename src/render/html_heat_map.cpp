#include "render/html_heat_map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <unordered_map>

#include "base/integers.hpp"
#include "render/canvas.hpp"

namespace ranksight {
namespace {

constexpr Rgb blank_colour = 0xEEEEEE;

// Viridis, from light to dark. `place` is from 0 to 1.
Rgb heat_colour(double place) {
  constexpr auto stops =
      std::to_array<Rgb>({0xFDE725, 0xB5DE2B, 0x6ECE58, 0x35B779, 0x1F9E89, 0x26828E, 0x31688E, 0x3E4989, 0x482878});
  const double position = place * (stops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  Rgb colour = 0;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const double from = stops.at(stop) >> shift & 0xFFU;
    const double to = stops.at(stop + 1) >> shift & 0xFFU;
    colour |= static_cast<Rgb>(std::lround(std::lerp(from, to, position - static_cast<double>(stop)))) << shift;
  }
  return colour;
}

class HeatScale {
 public:
  HeatScale(const std::vector<double>& values, const HeatMapStyle& style)
      : high_(style.high.value_or(std::ranges::max(values))), low_(high_) {
    for (const double value : values) {
      if (value > 0) low_ = std::min(low_, std::max(value, style.low.value_or(0)));
    }
    logarithmic_ = high_ > 100 * low_;
    if (!logarithmic_) low_ = style.low.value_or(low_);
    if (low_ >= high_) low_ = 0;
  }

  bool is_logarithmic() const { return logarithmic_; }

  double place_of(double value) const {
    return std::clamp(logarithmic_ ? std::log(value / low_) / std::log(high_ / low_) : (value - low_) / (high_ - low_),
                      0.0, 1.0);
  }

  double value_at(double place) const {
    return logarithmic_ ? low_ * std::pow(high_ / low_, place) : std::lerp(low_, high_, place);
  }

 private:
  double high_;
  double low_;
  bool logarithmic_ = false;
};

// A pixel for each cell, which the browser stretches.
Html heat_picture(const HeatMap& map, const HeatScale& scale) {
  const auto size = static_cast<int>(map.labels.size());
  Canvas canvas(size, size, blank_colour);
  for (int cell = 0; const double value : map.values) {
    if (value > 0) canvas.fill(cell % size, cell / size, 1, 1, heat_colour(scale.place_of(value)));
    ++cell;
  }
  return Html::png(canvas.png(), "Heat map");
}

// For html.js: the labels, the texts of the values, and for each cell its text's number in two bytes, low first.
Html heat_values(const HeatMap& map) {
  Html labels;
  for (const std::string& label : map.labels) labels += tag("li", label);
  Html texts = tag("li", "nothing");
  std::unordered_map<std::string, std::size_t> numbers;
  std::string cells;
  for (const double value : map.values) {
    std::size_t number = 0;
    if (value > 0) {
      const auto [entry, is_new] = numbers.try_emplace(map.value_text(value), numbers.size() + 1);
      if (is_new) texts += tag("li", entry->first);
      number = entry->second;
    }
    cells += {static_cast<char>(number & 0xFFU), static_cast<char>(number >> 8U)};
  }
  if (numbers.size() > std::numeric_limits<std::uint16_t>::max()) throw std::length_error("too many heat map values");
  return tag("ol", "labels", labels) + tag("ol", "texts", texts) + Html::data(cells);
}

std::vector<AxisLabel> heat_labels(const HeatMap& map, std::size_t most) {
  const std::size_t size = map.labels.size();
  std::vector<AxisLabel> labels;
  for (std::size_t at = 0; at < size; at += (size + most - 1) / most)
    labels.push_back({share(2 * Int128{at} + 1, 2 * Int128{size}), map.labels[at]});
  return labels;
}

Html heat_legend(const HeatMap& map, const HeatScale& scale) {
  constexpr int shades = 128;
  Canvas colours(shades, 1, blank_colour);
  for (int shade = 0; shade < shades; ++shade) colours.fill(shade, 0, 1, 1, heat_colour(share(shade, shades - 1)));
  std::vector<AxisLabel> labels;
  for (const double place : {0.0, 0.5, 1.0}) labels.push_back({place, map.value_text(scale.value_at(place))});
  return tag("div", "scale", Html::png(colours.png(), "Colour scale") + bottom_axis(labels));
}

}  // namespace

Html html_heat_map(const HeatMap& map, const HeatMapStyle& style) {
  if (std::ranges::none_of(map.values, [](double value) { return value > 0; })) return {};
  const HeatScale scale(map.values, style);
  const bool short_labels = std::ranges::all_of(map.labels, [](const std::string& label) { return label.size() < 4; });
  const Html plot = left_axis(heat_labels(map, 16)) + tag("div", "cells", heat_picture(map, scale)) +
                    bottom_axis(heat_labels(map, short_labels ? 16 : 4));
  const std::string caption = fmt::format("From the row's {} to the column's. The scale is {}; grey is nothing.",
                                          style.noun, scale.is_logarithmic() ? "logarithmic" : "linear");
  return Html::element(
      "figure", {{"class", "heat"}, {"data-noun", style.noun}},
      tag("div", "plot", plot) + heat_legend(map, scale) + tag("figcaption", "note", caption) + heat_values(map));
}

}  // namespace ranksight
