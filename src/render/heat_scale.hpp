#pragma once

#include <vector>

#include "probe/page/palette.hpp"

namespace ranksight {

// Where an amount lies on the ramp of a heat map, and which colour it has there. A place is from 0 to 1.
struct HeatScale {
  static constexpr std::size_t shade_count = 256;

  // Amounts past an end get its colour.
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  bool dark_is_high = false;

  double place_of(double amount) const;
  double amount_at(double place) const;
  Rgb colour_at(double place) const;

  // The colours of all shades, from `low` to `high`, and the number of an amount's among them.
  std::vector<Rgb> shades() const;
  std::size_t shade_of(double amount) const;
};

}  // namespace ranksight
