#include "graph/meetings.hpp"
#include <map>
#include "base/error.hpp"
#include "base/hash_map.hpp"
#include "graph/turns.hpp"
#include "model/events.hpp"

namespace ranksight {
namespace {

// Calls visit(call, series, nth) for each collective.
template <class Visit>
void for_each_collective(const Graph& graph, Visit visit) {
  for (const std::uint32_t rank : graph.shares.own()) {
    IntegerMap<std::uint32_t> seen;
    for_each_in_turn(graph, rank, [&](const CallRef& /*ref*/, SyncCall& call) {
      if (call.collective == Collective::none) return;
      const std::uint64_t series = pack(call.meeting, call.meeting == no_communicator ? raw(call.function) : 0);
      visit(call, series, seen[series]++);
    });
  }
}

}  // namespace

void number_meetings(Graph& graph) {
  IntegerMap<std::uint32_t> lengths;  // by series
  for_each_collective(graph, [&](const SyncCall& /*call*/, std::uint64_t series, std::uint32_t nth) {
    lengths[series] = std::max(lengths[series], nth + 1);
  });
  std::map<std::uint64_t, std::uint32_t> all(lengths.begin(), lengths.end());
  graph.team().merge_all(all, [](auto& ours, const auto& theirs) {
    for (const auto& [series, length] : theirs) ours[series] = std::max(ours[series], length);
  });
  IntegerMap<std::uint32_t> firsts;
  for (const auto& [series, length] : all) {
    if (length >= no_number - graph.meetings) throw Error("the input is past the limit of 4 billion collectives.");
    firsts[series] = std::exchange(graph.meetings, graph.meetings + length);
    graph.meetings_by_name = graph.meetings_by_name || series >> 32U == no_communicator;
  }
  for_each_collective(
      graph, [&](SyncCall& call, std::uint64_t series, std::uint32_t nth) { call.meeting = firsts[series] + nth; });
}

}  // namespace ranksight
