#include "base/scratch_heap.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "base/error.hpp"

namespace ranksight {
namespace {

Workspace in_temporary_folder() { return {.cache_option = std::filesystem::temp_directory_path()}; }

std::size_t longest_free_run(const std::vector<bool>& is_free) {
  std::size_t longest = 0;
  for (std::size_t run = 0; const bool free : is_free) longest = std::max(longest, run = free ? run + 1 : 0);
  return longest;
}

TEST(FreeStretches, FindRoomWheneverAMapOfEachUnitDoes) {
  std::mt19937 random(1);
  std::vector<bool> is_free(200, true);
  FreeStretches stretches;
  stretches.add(0, is_free.size());
  std::vector<std::pair<std::uint64_t, std::uint64_t>> taken;
  for (int round = 0; round < 3000; ++round) {
    const std::uint64_t size = 1 + random() % 40;
    const std::optional<std::uint64_t> offset = stretches.take(size);
    ASSERT_EQ(offset.has_value(), longest_free_run(is_free) >= size);
    for (std::uint64_t unit = 0; offset && unit < size; ++unit) {
      ASSERT_TRUE(is_free.at(*offset + unit));
      is_free[*offset + unit] = false;
    }
    if (offset) {
      taken.emplace_back(*offset, size);
      continue;
    }
    std::swap(taken[random() % taken.size()], taken.back());
    stretches.add(taken.back().first, taken.back().second);
    std::fill_n(is_free.begin() + static_cast<std::ptrdiff_t>(taken.back().first), taken.back().second, true);
    taken.pop_back();
  }
}

TEST(ScratchHeap, BlocksKeepTheirBytesWhileOthersComeAndGoAndPagesAreDropped) {
  ScratchHeap heap(in_temporary_folder());
  std::mt19937 random(2);
  std::vector<std::span<char>> blocks;
  const auto filling_of = [](std::span<char> block) {
    return std::string(block.size(), static_cast<char>(block.size()));
  };
  for (int round = 0; round < 600; ++round) {
    const std::size_t size = random() % (std::size_t{1} << random() % 24);
    const std::size_t alignment = std::size_t{1} << random() % 14;
    const std::span block = blocks.emplace_back(static_cast<char*>(heap.take(size, alignment, round % 3 == 0)), size);
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(block.data()) % alignment, 0U);
    ASSERT_TRUE(heap.holds(block.data()));
    round % 2 == 0 ? heap.write(block.data(), filling_of(block)) : void(filling_of(block).copy(block.data(), size));
    if (round % 50 == 0) heap.drop_pages();
    while (!blocks.empty() && random() % 5 < 2) {
      std::swap(blocks[random() % blocks.size()], blocks.back());
      std::string through_file(blocks.back().size(), '\0');
      heap.read(blocks.back().data(), through_file);
      ASSERT_TRUE(through_file == filling_of(blocks.back()));
      ASSERT_TRUE(std::string_view(blocks.back().data(), blocks.back().size()) == through_file);
      heap.give_back(blocks.back().data());
      blocks.pop_back();
    }
  }
  EXPECT_FALSE(heap.holds(&random));
}

TEST(ScratchHeap, AFolderThatCannotBeUsedIsAnError) {
  ScratchHeap heap({.cache_option = "/dev/null/cache"});
  EXPECT_THROW(heap.take(1, 1), Error);
}

}  // namespace
}  // namespace ranksight
