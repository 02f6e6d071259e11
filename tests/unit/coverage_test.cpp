#include "causes/coverage.hpp"

#include <gtest/gtest.h>

#include <random>

namespace ranksight {
namespace {

TEST(Coverage, HolesLeaveExactlyTheMomentsThatLieInNone) {
  constexpr Time end = 200;
  std::mt19937 chance(12);
  const auto up_to = [&](Time most) { return std::uniform_int_distribution<Time>(0, most)(chance); };
  for (int round = 0; round < 200; ++round) {
    Holes holes;
    for (Time at = up_to(30); at < end; at = holes.back().end + 1 + up_to(30)) holes.push_back({at, at + up_to(20)});
    const auto is_judged = [&](Time moment) {
      return std::ranges::none_of(holes, [&](const Window& hole) { return hole.contains(moment); });
    };
    HoleCutter cutter(holes, RankClock({}, 0));
    for (Window stretch{0, up_to(40)}; stretch.begin < end; stretch = {stretch.end, stretch.end + up_to(40)}) {
      std::vector<Time> expected;
      for (Time moment = stretch.begin; moment < stretch.end; ++moment) {
        if (is_judged(moment)) expected.push_back(moment);
      }
      std::vector<Time> found;
      cutter.cut(stretch, [&](Time from, Time until) {
        for (; from < until; ++from) found.push_back(from);
      });
      ASSERT_EQ(found, expected);
      ASSERT_EQ(time_outside(holes, stretch), std::ssize(expected));
    }
  }
}

}  // namespace
}  // namespace ranksight
