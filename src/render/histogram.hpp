#pragma once

#include <functional>

#include "render/html.hpp"

namespace ranksight {

// Bins of one width, from 0 to `high`. Heights are logarithmic, so that a few outliers show beside a million others.
struct Histogram {
  std::vector<std::uint64_t> counts;
  double high = 1;
  std::function<std::string(double)> value_text;
  std::string title;
  bool is_open_ended = false;  // the last bin also holds all above `high`
};

Html html_histogram(const Histogram& histogram);
std::string histogram_png(const Histogram& histogram);

}  // namespace ranksight
