#include "graph/meetings.hpp"
#include "base/error.hpp"
#include "base/hash_map.hpp"
#include "graph/kernel_meetings.hpp"
#include "graph/turns.hpp"
#include "model/events.hpp"

namespace ranksight {
namespace {

// Calls visit(call, series) for each collective of an own rank's threads.
template <class Visit>
void for_each_of_threads(const Graph& graph, const LaneTable& table, std::uint32_t rank, Visit visit) {
  for_each_in_turn(graph, rank, [&](const CallRef& ref, SyncCall& call) {
    if (call.collective == Collective::none || table[table.all()[ref.lane]].kind == LaneKind::gpu) return;
    visit(call, pack(call.meeting, call.meeting == no_communicator ? raw(call.function) : 0));
  });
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

void MeetingNumbers::count(std::uint32_t rank) {
  IntegerMap<std::uint32_t> lengths;
  for_each_of_threads(graph_, table_, rank, [&](const SyncCall& /*call*/, std::uint64_t series) { ++lengths[series]; });
  const std::scoped_lock lock(mutex_);
  for (const auto& [series, length] : lengths) by_series_[series] = std::max(by_series_[series], length);
}

void MeetingNumbers::allot() {
  graph_.team().merge_all(by_series_, [](auto& ours, const auto& theirs) {
    for (const auto& [series, length] : theirs) ours[series] = std::max(ours[series], length);
  });
  for (auto& [series, number] : by_series_) {
    refuse_too_many(graph_.meetings, number);
    number = std::exchange(graph_.meetings, graph_.meetings + number);
    graph_.meetings_by_name = graph_.meetings_by_name || series >> 32U == no_communicator;
  }
}

void MeetingNumbers::number(std::uint32_t rank) const {
  IntegerMap<std::uint32_t> next;
  for_each_of_threads(graph_, table_, rank, [&](SyncCall& call, std::uint64_t series) {
    auto [place, is_first] = next.try_emplace(series);
    if (is_first) place.value() = by_series_.at(series);
    call.meeting = place.value()++;
  });
}

void MeetingNumbers::finish(std::span<const LaneSync> lanes) {
  number_kernel_meetings(graph_, lanes, table_);
  meet_at_ends(graph_, lanes, table_);
}

}  // namespace ranksight
