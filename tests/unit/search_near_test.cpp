#include "base/search_near.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace ranksight {
namespace {

TEST(SearchNear, FindsEveryPlaceFromEveryGuess) {
  for (std::size_t size = 0; size < 40; ++size) {
    std::vector<std::size_t> items(size);
    std::iota(items.begin(), items.end(), 0);
    for (std::size_t place = 0; place <= size; ++place) {
      for (std::size_t guess = 0; guess <= size + 1; ++guess)
        ASSERT_EQ(count_before_near(std::span(items), guess, [&](std::size_t item) { return item < place; }), place);
    }
  }
}

}  // namespace
}  // namespace ranksight
