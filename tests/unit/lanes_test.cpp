#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "base/text.hpp"
#include "read/lane_sorter.hpp"
#include "read/lane_writer.hpp"
#include "unit/recording.hpp"

namespace ranksight::testing {
namespace {

using FlawCounts = std::map<std::string, std::uint64_t>;

// The recording of a single lane.
struct SoleLane : Recording {
  using Recording::Recording;

  const LaneEvents& events() const { return lanes.begin()->second; }
  std::string path(ContextId context) const { return joined(trace.path(context), "/"); }

  // As in "1:a 2:a/b 3:a 4:".
  std::string steps() const {
    std::vector<std::string> words;
    for (const Step& step : events().steps) words.push_back(std::to_string(step.time) + ":" + path(step.context));
    return joined(words, " ");
  }

  FlawCounts flaw_counts() const {
    FlawCounts counts;
    for (const Warning& warning : trace.diagnostics.warnings()) counts[warning.code] = warning.count;
    return counts;
  }
};

SoleLane written_lane(const std::function<void(LaneWriter&, FunctionTable&)>& write) {
  return {{}, [&](Reading& reading) {
            const LaneId lane = reading.trace.lanes.add({});
            reading.trace.lanes.seal();
            LaneWriter writer(reading, lane);
            write(writer, reading.trace.functions);
            writer.finish();
          }};
}

TEST(LaneWriter, EndsOpenCallsAtTheLastRecord) {
  const SoleLane lane = written_lane([](LaneWriter& writer, FunctionTable& functions) {
    writer.enter(1, functions.intern("a"));
    writer.enter(2, functions.intern("b"));
    writer.cover(9);
  });
  EXPECT_EQ(lane.steps(), "1:a 2:a/b 9:a 9:");
  EXPECT_EQ(lane.flaw_counts(), (FlawCounts{{"unclosed_state", 2}}));
}

TEST(LaneWriter, SkipsAStrayEndAndMovesUpAnEarlyRecord) {
  const SoleLane lane = written_lane([](LaneWriter& writer, FunctionTable& functions) {
    writer.leave(1, functions.intern("stray"));
    writer.enter(5, functions.intern("a"));
    writer.leave(3, functions.intern("a"));
  });
  EXPECT_EQ(lane.steps(), "5:a 5:");
  EXPECT_EQ(lane.trace.lanes[LaneId{}].extent.first, 1);
  EXPECT_EQ(lane.flaw_counts(), (FlawCounts{{"end_without_begin", 1}, {"time_reversed", 1}}));
}

TEST(LaneWriter, ResumesACallThatOutlivesItsCaller) {
  const SoleLane lane = written_lane([](LaneWriter& writer, FunctionTable& functions) {
    writer.enter(1, functions.intern("a"));
    writer.enter(2, functions.intern("b"));
    writer.leave(3, functions.intern("a"));
    writer.leave(4, functions.intern("b"));
  });
  ASSERT_EQ(lane.steps(), "1:a 2:a/b 3:a 3: 3:b 4:");
  EXPECT_EQ(lane.events().steps[4].kind, StepKind::resume);
  EXPECT_EQ(lane.flaw_counts(), (FlawCounts{{"overlapping_states", 1}}));
}

TEST(LaneWriter, GivesEachCollectiveCallOneTransferWithItsTimes) {
  const SoleLane lane = written_lane([](LaneWriter& writer, FunctionTable& functions) {
    writer.enter(1, functions.intern("MPI_Barrier"));
    writer.leave(4);
    writer.enter(5, functions.intern("MPI_Allreduce"));
    writer.transfer({.time = 6, .bytes = 8, .operation = Operation::collective, .collective = Collective::all_reduce});
    writer.leave(7);
  });
  using Seen = std::tuple<Operation, Time, Time, std::uint64_t, std::uint64_t>;
  std::vector<Seen> seen;
  for (const Transfer& one : lane.events().transfers) {
    seen.emplace_back(one.operation, one.began, one.time, one.bytes, one.step);
  }
  EXPECT_TRUE(seen == (std::vector<Seen>{{Operation::barrier, 1, 4, 0, 1}, {Operation::collective, 5, 7, 8, 3}}));
}

TEST(LaneWriter, KeepsTheRecordOfACollectiveThatOutlivesItsCaller) {
  const SoleLane lane = written_lane([](LaneWriter& writer, FunctionTable& functions) {
    writer.enter(1, functions.intern("a"));
    writer.enter(2, functions.intern("MPI_Allreduce"));
    writer.transfer({.time = 3, .bytes = 8, .operation = Operation::collective, .collective = Collective::all_reduce});
    writer.leave(4, functions.intern("a"));
    writer.leave(5, functions.intern("MPI_Allreduce"));
  });
  ASSERT_EQ(lane.events().transfers.size(), 1U);
  EXPECT_EQ(lane.events().transfers.front().bytes, 8U);
  EXPECT_EQ(lane.events().transfers.front().began, 2);
}

// Call number i is of the function named i.
SoleLane sorted_lane(const std::vector<Window>& calls, const std::vector<Transfer>& transfers = {},
                     const Setup& setup = {}) {
  return {setup, [&](Reading& reading) {
            const LaneId lane = reading.trace.lanes.add({});
            std::vector<LaneState> states;
            for (const Window& call : calls) {
              const FunctionId function = reading.trace.functions.intern(std::to_string(states.size()));
              states.push_back({lane, {call.begin, call.end, function}});
            }
            LaneSorter sorter(reading);
            sorter.add(states, transfers);
            sorter.write_lanes();
          }};
}

// Of the calls that run at `time`: the latest to start, then the shortest, then the last added. Empty if none runs.
std::string innermost_by_search(const std::vector<Window>& calls, Time time) {
  const Window* best = nullptr;
  for (const Window& call : calls) {
    if (!call.contains(time)) continue;
    if (best == nullptr || std::pair(call.begin, -call.end) >= std::pair(best->begin, -best->end)) best = &call;
  }
  return best != nullptr ? std::to_string(best - calls.data()) : "";
}

std::string innermost_by_steps(const SoleLane& lane, Time time) {
  ContextId context = ContextId::idle;
  for (const Step& step : lane.events().steps) {
    if (step.time <= time) context = step.context;
  }
  return context == ContextId::idle ? "" : lane.trace.innermost(context).name;
}

// Each call's times, from its steps and, if it was cut, its Overlap row.
std::vector<Window> calls_by_steps(const SoleLane& lane, std::size_t count) {
  std::vector<Window> calls(count);
  const auto call_of = [&](ContextId context) -> Window& {
    return calls.at(std::stoul(lane.trace.innermost(context).name));
  };
  ContextId before = ContextId::idle;
  for (const Step& step : lane.events().steps) {
    if (step.kind == StepKind::enter) call_of(step.context).begin = step.time;
    if (step.kind == StepKind::leave) call_of(before).end = step.time;
    before = step.context;
  }
  for (const Overlap& overlap : lane.events().overlaps) {
    EXPECT_TRUE(call_of(overlap.context) == (Window{overlap.begin, overlap.cut}));
    call_of(overlap.context).end = overlap.end;
  }
  return calls;
}

TEST(LaneSorter, ShowsTheLatestStartingStateAndKeepsEveryStateWhole) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<Window> calls(1 + random() % 40);
    for (Window& call : calls) {
      call.begin = static_cast<Time>(random() % 40);
      call.end = call.begin + static_cast<Time>(random() % 20);
    }
    const SoleLane lane = sorted_lane(calls, {}, {.memory = round % 2 == 0 ? 1U : 1U << 20U});
    ASSERT_TRUE(std::ranges::is_sorted(lane.events().steps, {}, &Step::time)) << "round " << round;
    ASSERT_TRUE(calls_by_steps(lane, calls.size()) == calls) << "round " << round;
    ASSERT_EQ(lane.flaw_counts()["overlapping_states"], lane.events().overlaps.size()) << "round " << round;
    for (Time time = 0; time < 60; ++time) {
      ASSERT_EQ(innermost_by_steps(lane, time), innermost_by_search(calls, time))
          << "round " << round << " at " << time;
    }
  }
}

TEST(LaneSorter, NestsStatesGivenInAnyOrder) {
  const SoleLane lane = sorted_lane({{5, 9}, {1, 5}, {1, 9}, {3, 3}});
  EXPECT_EQ(lane.steps(), "1:2 1:2/1 3:2/1/3 3:2/1 5:2 5:2/0 9:2 9:");
  EXPECT_TRUE(lane.flaw_counts().empty());
}

TEST(LaneSorter, GivesACompletionToTheStateThatEndsAndAStartToTheNext) {
  const SoleLane lane = sorted_lane({{1, 5}, {5, 9}}, {{.time = 12, .operation = Operation::put},
                                                       {.time = 5, .operation = Operation::send},
                                                       {.time = 5, .operation = Operation::receive}});
  std::string seen;
  for (const Transfer& one : lane.events().transfers) {
    seen += std::string(name_of(one.operation)) + ":" + lane.path(one.context) + " ";
  }
  EXPECT_EQ(seen, "receive:0 send:1 put: ");
}

}  // namespace
}  // namespace ranksight::testing
