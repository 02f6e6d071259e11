#include "verdict/survey.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

namespace ranksight {
namespace {

TEST(Survey, PartnersAreThoseOfSets) {
  constexpr Rank ranks = 12;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 chance(seed);
    LaneTable lanes;
    for (Rank rank = 0; rank < ranks; ++rank) {
      if (rank == 0 || chance() % 4 != 0) lanes.add({.rank = rank});
    }
    lanes.seal();
    Traffic traffic;
    std::map<Rank, std::set<Rank>> others;
    for (Rank pair = 0; pair < ranks * ranks; ++pair) {
      const Flow flow{pair / ranks, pair % ranks, 1, 1};
      if (chance() % 10 > seed % 10) continue;
      traffic.flows.push_back(flow);
      if (flow.from == flow.to) continue;
      others[flow.from].insert(flow.to);
      others[flow.to].insert(flow.from);
    }
    std::vector<std::size_t> expected;
    for (const Rank rank : lanes.ranks()) expected.push_back(others[rank].size());
    EXPECT_EQ(partners_in(traffic, lanes), expected) << seed;
  }
}

}  // namespace
}  // namespace ranksight
