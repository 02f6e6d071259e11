// Bandwidths between hosts as logarithms, in which a fault is the same step at any speed.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/parallel.hpp"
#include "fabric/test.hpp"

namespace ranksight {

// A loss of less than this, which is 18%, is within what locality explains on a healthy fabric.
constexpr float least_fabric_drop = 0.2F;

// A square of logarithms; NaN is unknown.
class LogSquare {
 public:
  static constexpr float unknown = std::numeric_limits<float>::quiet_NaN();

  explicit LogSquare(std::size_t size) : size_(size), values_(size * size, unknown) {}

  std::size_t size() const { return size_; }
  float at(std::size_t row, std::size_t column) const { return values_[row * size_ + column]; }
  float& at(std::size_t row, std::size_t column) { return values_[row * size_ + column]; }

  // Sets each cell to value(row, column), on all workers, and in tiles, so that `value` may read down a column.
  template <class Value>
  static LogSquare of(std::size_t size, const Value& value) {
    constexpr std::size_t tile = 32;
    LogSquare square(size);
    parallel_for((size + tile - 1) / tile, [&](std::size_t band) {
      for (std::size_t left = 0; left < size; left += tile) {
        for (std::size_t row = band * tile; row < std::min(size, (band + 1) * tile); ++row) {
          for (std::size_t column = left; column < std::min(size, left + tile); ++column)
            square.at(row, column) = value(row, column);
        }
      }
    });
    return square;
  }

 private:
  std::size_t size_;
  std::vector<float> values_;
};

// From the row's endpoint to the column's, in MiB/s.
LogSquare log_speeds(const FabricTest& test);

// The upper median of those that are known; unknown if there are none.
float known_median(std::vector<float> values);

// Of value(a, b) over up to some thousands of pairs with a < b, spread evenly. Unknown values are left out.
template <class Value>
std::vector<float> sample_of_pairs(std::size_t size, const Value& value) {
  constexpr std::size_t per_side = 181;
  const std::size_t stride = size / per_side + 1;
  std::vector<float> sample;
  for (std::size_t a = 0; a < size; a += stride) {
    for (std::size_t b = a + 1 + a % (stride + 1) % stride; b < size; b += stride) {
      if (const float one = value(a, b); !std::isnan(one)) sample.push_back(one);
    }
  }
  return sample;
}

}  // namespace ranksight
