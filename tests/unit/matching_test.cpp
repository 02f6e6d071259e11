#include "graph/matching.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace ranksight {
namespace {

// The sender and its call, and the receiver and its call.
using MatchedCalls = std::multiset<std::array<std::uint32_t, 4>>;

struct RankEnds {
  std::vector<SyncCall> calls;
  std::vector<SendEnd> sends;
  std::vector<MessageEnd> receives;
};

// Receives complete in another order than they were posted in, and some ends have no partner.
std::vector<RankEnds> random_ends(std::uint32_t seed, FunctionId function) {
  std::mt19937 random(seed);
  const auto below = [&](std::size_t limit) { return static_cast<std::uint32_t>(random() % limit); };
  std::vector<RankEnds> ranks(2 + below(seed % 4 == 0 ? 100 : 4));
  for (RankEnds& rank : ranks) {
    std::vector<MessageEnd> posted;
    const auto lane = static_cast<std::uint32_t>(&rank - ranks.data());
    for (std::uint32_t call = 0, count = below(seed % 4 == 1 ? 1500 : 200); call < count; ++call) {
      const Time now = Time{10} * call;
      rank.calls.push_back({.begin = now, .end = now + 5, .ready = now, .function = function});
      const std::uint32_t action = below(3);
      const MessageEnd end{below(2), now, below(ranks.size()), below(2), {lane, call}};
      if (action == 0) rank.sends.push_back({end});
      if (action == 1) posted.push_back(end);
      while (action == 2 && !posted.empty() && below(4) > 0) {
        std::swap(posted[below(posted.size())], posted.back());
        rank.receives.emplace_back(posted.back()).ref.call = call;
        posted.pop_back();
      }
    }
  }
  return ranks;
}

// Each send takes the earliest posted receive that fits it.
MatchedCalls matched_slowly(std::vector<RankEnds> ranks) {
  MatchedCalls matched;
  for (RankEnds& rank : ranks) std::ranges::sort(rank.receives, {}, &MessageEnd::posted);
  for (std::uint32_t sender = 0; sender < ranks.size(); ++sender) {
    for (const MessageEnd& send : ranks[sender].sends) {
      std::vector<MessageEnd>& receives = ranks[send.peer].receives;
      const auto receive = std::ranges::find_if(receives, [&](const MessageEnd& one) {
        return one.peer == sender && one.tag == send.tag && one.communicator == send.communicator;
      });
      if (receive == receives.end()) continue;
      matched.insert({sender, send.ref.call, send.peer, receive->ref.call});
      receives.erase(receive);
    }
  }
  return matched;
}

TEST(Matching, AgreesWithASearchForEachSend) {
  Progress progress;
  std::size_t compared = 0;
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    Trace trace;
    const std::vector<RankEnds> ranks = random_ends(seed, trace.functions.intern("exchange"));
    const SyncRoom room({}, progress);
    Arena* const arena = room.ends.get();
    std::vector<LaneSync> lanes;
    std::size_t sends = 0;
    for (const RankEnds& rank : ranks) {
      lanes.push_back({trace.lanes.add({.rank = static_cast<Rank>(lanes.size())}), arena->copy(rank.calls),
                       arena->copy(rank.sends), arena->copy(rank.receives)});
      sends += rank.sends.size();
    }
    trace.lanes.seal();

    const Graph graph = match(lanes, trace, Shares::alone(ranks.size()), room);
    MatchedCalls matched;
    graph.for_each_call([&](const CallRef& ref, const SyncCall& /*call*/) {
      for (const Edge& edge : graph.edges_of(ref))
        matched.insert({edge.cause.lane, edge.cause.call, ref.lane, ref.call});
    });
    ASSERT_EQ(matched, matched_slowly(ranks)) << "seed " << seed;
    ASSERT_EQ(graph.matched, matched.size());
    ASSERT_EQ(graph.unmatched, sends - matched.size());
    compared += matched.size();
  }
  EXPECT_GT(compared, 1000);
}

}  // namespace
}  // namespace ranksight
