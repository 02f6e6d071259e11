#include <gtest/gtest.h>

#include <random>

#include "unit/recording.hpp"

namespace ranksight::testing {
namespace {

TEST(Paraver, AnyCutIntoShardsGivesTheSame) {
  const std::vector<std::string> job = {repository_path("tests/fixtures/paraver/two_ranks")};
  const std::string whole = Recording({}, job).text();
  ASSERT_NE(whole.find("receive"), std::string::npos);
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    EXPECT_EQ(Recording({1 + random() % 3, 1 + random() % 200}, job).text(), whole);
  }
}

}  // namespace
}  // namespace ranksight::testing
