#include "graph/meetings.hpp"
#include <map>
#include "base/error.hpp"
#include "base/hash_map.hpp"
#include "graph/kernel_meetings.hpp"
#include "graph/turns.hpp"
#include "model/events.hpp"

namespace ranksight {
namespace {

// Calls visit(call, series, nth) for each collective of a thread.
template <class Visit>
void for_each_collective(const Graph& graph, const LaneTable& table, Visit visit) {
  for (const std::uint32_t rank : graph.shares.own()) {
    IntegerMap<std::uint32_t> seen;
    for_each_in_turn(graph, rank, [&](const CallRef& ref, SyncCall& call) {
      if (call.collective == Collective::none || table[table.all()[ref.lane]].kind == LaneKind::gpu) return;
      const std::uint64_t series = pack(call.meeting, call.meeting == no_communicator ? raw(call.function) : 0);
      visit(call, series, seen[series]++);
    });
  }
}

void refuse_too_many(std::uint32_t meetings, std::uint32_t more) {
  if (more >= no_number - meetings) throw Error("the input is past the limit of 4 billion collectives.");
}

void meet_at_ends(Graph& graph, std::span<const LaneSync> lanes, const LaneTable& table) {
  if (!graph.team().any(std::ranges::any_of(lanes, [](const LaneSync& one) { return !one.collective_ends.empty(); })))
    return;
  refuse_too_many(graph.meetings, graph.meetings);
  for (const LaneSync& lane : lanes) {
    const std::span<SyncCall> calls = graph.lanes[table[lane.lane].number].calls;
    for (const auto& [start, end, awaits] : lane.collective_ends) {
      SyncCall& call = calls[end];
      if (call.collective != Collective::none) continue;
      call.collective = Collective::loose;
      call.meeting = graph.meetings + calls[start].meeting;
      call.contributes = call.awaits = call.is_tied = true;
    }
  }
  graph.meetings *= 2;
}

}  // namespace

void number_meetings(Graph& graph, std::span<const LaneSync> lanes, const LaneTable& table) {
  IntegerMap<std::uint32_t> lengths;  // by series
  for_each_collective(graph, table, [&](const SyncCall& /*call*/, std::uint64_t series, std::uint32_t nth) {
    lengths[series] = std::max(lengths[series], nth + 1);
  });
  std::map<std::uint64_t, std::uint32_t> all(lengths.begin(), lengths.end());
  graph.team().merge_all(all, [](auto& ours, const auto& theirs) {
    for (const auto& [series, length] : theirs) ours[series] = std::max(ours[series], length);
  });
  IntegerMap<std::uint32_t> firsts;
  for (const auto& [series, length] : all) {
    refuse_too_many(graph.meetings, length);
    firsts[series] = std::exchange(graph.meetings, graph.meetings + length);
    graph.meetings_by_name = graph.meetings_by_name || series >> 32U == no_communicator;
  }
  for_each_collective(graph, table, [&](SyncCall& call, std::uint64_t series, std::uint32_t nth) {
    call.meeting = firsts[series] + nth;
  });
  number_kernel_meetings(graph, lanes, table);
  meet_at_ends(graph, lanes, table);
}

}  // namespace ranksight
