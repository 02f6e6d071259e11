#include "render/heat_scale.hpp"

#include <algorithm>
#include <cmath>

namespace ranksight {

double HeatScale::place_of(double amount) const {
  const double place = logarithmic ? std::log(amount / low) / std::log(high / low) : (amount - low) / (high - low);
  return place > 0 ? std::min(place, 1.0) : 0;
}

double HeatScale::amount_at(double place) const {
  return logarithmic ? low * std::pow(high / low, place) : std::lerp(low, high, place);
}

Rgb HeatScale::colour_at(double place) const {
  const auto& stops = palette::heat;
  const double position = (dark_is_high ? 1 - place : place) * (stops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  Rgb colour = 0;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const double from = stops.at(stop) >> shift & 0xFFU;
    const double to = stops.at(stop + 1) >> shift & 0xFFU;
    colour |= static_cast<Rgb>(std::lround(std::lerp(from, to, position - static_cast<double>(stop)))) << shift;
  }
  return colour;
}

std::vector<Rgb> HeatScale::shades() const {
  std::vector<Rgb> colours(shade_count);
  for (std::size_t shade = 0; shade < shade_count; ++shade)
    colours[shade] = colour_at(static_cast<double>(shade) / (shade_count - 1));
  return colours;
}

std::size_t HeatScale::shade_of(double amount) const {
  return static_cast<std::size_t>(std::lround(place_of(amount) * (shade_count - 1)));
}

}  // namespace ranksight
