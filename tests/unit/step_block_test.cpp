#include "store/step_block.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace ranksight {
namespace {

// Each width has code of its own.
TEST(StepBlock, KeepsStepsOfEveryWidthAndCount) {
  std::mt19937_64 random(1);
  const auto bits = [&](unsigned width) { return width == 0 ? 0 : random() >> (64 - width); };
  for (unsigned gap_width = 0; gap_width <= 61; ++gap_width) {
    const unsigned context_width = gap_width % 29;
    for (const std::size_t count : {1U, 2U, 7U, 8U, 9U, 255U, 256U}) {
      std::vector<Step> steps;
      for (Time time = -time_limit; steps.size() < count;) {
        const bool is_wide = gap_width < 54 || steps.size() == count / 2;  // more would leave the range of times
        time += static_cast<Time>(bits(is_wide ? gap_width : 8));
        steps.push_back(
            {time, static_cast<ContextId>(5 + bits(context_width)), static_cast<StepKind>(bits(gap_width % 3))});
      }
      std::string bytes;
      encode_steps(steps, bytes);
      const std::string padded = bytes + std::string(8, '\xFF');
      std::vector<Step> decoded(count);
      decode_steps(std::string_view(padded).substr(0, bytes.size()), steps.front().time, 1U << 29U, decoded);
      ASSERT_TRUE(decoded == steps) << count << " steps with gaps of " << gap_width << " bits";
    }
  }
}

}  // namespace
}  // namespace ranksight
