#pragma once

#include <string>
#include <vector>

#include "causes/coverage.hpp"
#include "causes/figures.hpp"
#include "causes/uses.hpp"
#include "graph/graph.hpp"
#include "store/index.hpp"
#include "team/shares.hpp"

namespace ranksight {

// The run, and the part of it that a verdict is about. Ranks are named by their position in LaneTable::ranks.
class Scope {
 public:
  // `asked` is in the run's time, and may be all of it.
  Scope(const Index& run, const Clocks& run_clocks, const Graph& run_graph, const Selection& selection,
        const Window& asked);

  const Index& index;
  const Trace& trace;
  const Clocks& clocks;
  const Graph& graph;
  Window window;                      // as asked
  Window elapsed;                     // the run's part in the window
  Window judged;                      // the same, from the last rank's start-up to the last one's shut-down
  std::vector<std::uint32_t> chosen;  // the selected ranks, less those that the coverage leaves out
  Coverage coverage;
  Time recorded = 0;                   // the length of `elapsed` without the holes
  Time length = 0;                     // and that of `judged`
  std::vector<bool> is_chosen;         // by rank
  std::vector<RankClock> rank_clocks;  // by rank
  std::vector<ContextUse> uses;        // by context
  std::vector<Window> lives;           // by chosen rank: from its first record to its shut-down or its last record

  Rank rank_at(std::uint32_t position) const { return trace.lanes.ranks()[position]; }
  std::span<const LaneId> lanes_of(std::uint32_t rank) const { return trace.lanes.lanes_at(rank); }
  Time place(std::uint32_t rank, Time time) const { return rank_clocks[rank].place(time); }
  FunctionId function_of(ContextId context) const { return uses[raw(context)].timed; }

  // By rank: what `make` gives for each chosen one, which its owner works out in parallel.
  template <class Make>
  auto map_chosen(Make make) const {
    return graph.map_ranks([&](std::uint32_t rank) { return is_chosen[rank] ? make(rank) : decltype(make(rank)){}; });
  }

  // What `make` gives in the process that owns the rank.
  template <class Make>
  auto from_owner(std::uint32_t rank, Make make) const {
    auto value = is_own(rank) ? make() : decltype(make()){};
    graph.team().broadcast_from(graph.shares.owner(rank), value);
    return value;
  }

  bool is_own(std::uint32_t rank) const { return graph.shares.is_own(rank); }

  // In the run's time.
  Time end_of(std::uint32_t rank) const;

  // The part of `judged` in which a chosen rank has begun and not finished.
  Window active(std::uint32_t rank) const { return {judged.clamp(lives[rank].begin), judged.clamp(lives[rank].end)}; }

  Time recorded_in(std::uint32_t rank, const Window& within) const {
    return time_outside(coverage.holes_of(rank), within);
  }

  // Of a moment in the run's time.
  bool is_recorded(std::uint32_t rank, Time time) const {
    return coverage.holes_of(rank).empty() || recorded_in(rank, {time, time + 1}) > 0;
  }

  // Timers alone do not know which routines wait, so all ranks seem busy for as long as the slowest.
  bool hides_waits() const;

  std::string name_of(FunctionId function) const;
  CallPlace name_of(FunctionId function, SiteId site) const;

  // Calls visit(step, begin, end) for each step of a lane that is in force `within` the run's time, clipped to it and
  // on the lane's own clock; once for each piece that the holes leave. The step is inside the window if it begins at
  // `begin`. Before its first step and after its last, a lane has no stack.
  template <class Visit>
  void for_each_stretch(LaneId id, const Window& within, Visit visit) const {
    const StoredLane lane = index.lane(id);
    const Window local = clocks.of(id).local(within);
    HoleCutter cutter(coverage.holes_of(static_cast<std::uint32_t>(trace.lanes.position_of(trace.lanes[id].rank))),
                      clocks.of(id));
    const BlockRange range = lane.blocks_of(local);
    const Extent& extent = trace.lanes[id].extent;
    const Window before{local.clamp(extent.first),
                        local.clamp(lane.block_count() == 0 ? extent.last : lane.block_time(0))};
    if (before.begin < before.end) {
      const Step outside{-time_limit, ContextId::idle, StepKind::sample};
      cutter.cut(before, [&](Time from, Time until) { visit(outside, from, until); });
    }
    StepBuffer buffer;
    for (std::uint64_t block = range.first; block < range.last; ++block) {
      const std::span<const Step> steps = lane.steps(block, buffer);
      const Time end_of_lane =
          steps.back().context == ContextId::idle ? std::max(extent.last, steps.back().time) : steps.back().time;
      const Time after = block + 1 < lane.block_count() ? lane.block_time(block + 1) : end_of_lane;
      for (std::size_t at = 0; at < steps.size() && steps[at].time < local.end; ++at) {
        const Time end = at + 1 < steps.size() ? steps[at + 1].time : after;
        if (end < local.begin) continue;
        cutter.cut({std::max(steps[at].time, local.begin), std::min(end, local.end)},
                   [&](Time from, Time until) { visit(steps[at], from, until); });
      }
      if (block % release_blocks == release_blocks - 1) lane.release({block + 1 - release_blocks, block});
    }
    if (range.last - range.first > 1) lane.release();
  }

 private:
  void find_judged_span();
};

}  // namespace ranksight
