#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace ranksight {

// The upper one of an even number, and 0 of none.
template <class Number>
Number median_of(std::vector<Number> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// The standard deviation that the bulk of the values would have without their outliers.
template <class Number>
double robust_deviation(const std::vector<Number>& values) {
  constexpr double per_median_deviation = 1.4826;
  const Number middle = median_of(values);
  std::vector<double> deviations;
  deviations.reserve(values.size());
  for (const Number value : values) deviations.push_back(std::abs(static_cast<double>(value - middle)));
  return per_median_deviation * median_of(std::move(deviations));
}

}  // namespace ranksight
