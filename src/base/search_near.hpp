#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace ranksight {

// How many items come before the first of which `is_before` is false. It costs less the nearer `guess` is.
template <class Item, class IsBefore>
std::size_t count_before_near(std::span<Item> items, std::size_t guess, IsBefore is_before) {
  std::size_t low = std::min(guess, items.size());
  std::size_t high = low;
  for (std::size_t stride = 1; low > 0 && !is_before(items[low - 1]); stride *= 2) {
    high = low - 1;
    low -= std::min(low, stride);
  }
  for (std::size_t stride = 1; high < items.size() && is_before(items[high]); stride *= 2) {
    low = high + 1;
    high = std::min(high + stride, items.size());
  }
  return static_cast<std::size_t>(std::ranges::partition_point(items.subspan(low, high - low), is_before) -
                                  items.begin());
}

}  // namespace ranksight
