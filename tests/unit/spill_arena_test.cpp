#include "base/spill_arena.hpp"

#include <gtest/gtest.h>

namespace ranksight {
namespace {

TEST(SpillArena, RoomThatIsGivenBackComesAgainAsZeros) {
  const Workspace workspace;
  SpillArena arena(workspace, std::uint64_t{1} << 20U);
  const std::span<int> old = arena.copy(std::vector(100, 7));
  const std::span<int> kept = arena.copy(std::vector(4, 9));
  arena.give_back(old);
  const std::span<int> first = arena.allocate<int>(60);
  const std::span<int> second = arena.allocate<int>(40);
  EXPECT_EQ(first.data(), old.data());
  EXPECT_EQ(second.data(), old.data() + 60);
  EXPECT_EQ(std::ranges::count(old, 0), 100);
  EXPECT_GT(arena.allocate<int>(1).data(), &kept.back());
  EXPECT_EQ(std::ranges::count(kept, 9), 4);
}

}  // namespace
}  // namespace ranksight
