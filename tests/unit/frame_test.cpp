// Frames and searches against answers worked out one step at a time.
#include "analysis/frame.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <random>

#include "analysis/find.hpp"
#include "store/group_sweep.hpp"
#include "unit/random_run.hpp"

namespace ranksight::testing {
namespace {

using Stretches = std::vector<std::tuple<Time, Time, std::uint32_t>>;  // begin, end and lane

// Of a function, on the input's clock.
void add_plain_stretches(const Trace& trace, const LaneEvents& events, const std::string& name, std::uint32_t lane,
                         Stretches& found) {
  const std::size_t first = found.size();
  for (std::size_t at = 0; at + 1 < events.steps.size(); ++at) {
    const Time begin = events.steps[at].time;
    const Time end = events.steps[at + 1].time;
    if (begin == end || std::ranges::count(trace.path(events.steps[at].context), name) == 0) continue;
    if (found.size() == first || std::get<1>(found.back()) != begin) found.emplace_back(begin, end, lane);
    std::get<1>(found.back()) = end;
  }
}

void add_plain_calls(const Trace& trace, const LaneEvents& events, const std::string& name, std::uint32_t lane,
                     Stretches& found) {
  std::vector<Overlap> overlaps = events.overlaps;
  std::vector<Step> open;
  for (const Step& step : events.steps) {
    if (step.kind == StepKind::enter) {
      open.push_back(step);
      continue;
    }
    const auto cut = std::ranges::find(overlaps, std::tuple(open.back().context, open.back().time, step.time),
                                       [](const Overlap& one) { return std::tuple(one.context, one.begin, one.cut); });
    if (trace.innermost(open.back().context).name == name)
      found.emplace_back(open.back().time, cut == overlaps.end() ? step.time : cut->end, lane);
    if (cut != overlaps.end()) overlaps.erase(cut);
    open.pop_back();
  }
}

// In the run's time.
Stretches plain_occurrences(const StoredRun& run, const Clocks& clocks, std::span<const LaneId> lanes,
                            const std::string& name) {
  Stretches found;
  const auto add = run.plain.trace.timeline == Timeline::sampled ? add_plain_stretches : add_plain_calls;
  for (const LaneId lane : lanes) add(run.plain.trace, run.events(lane), name, raw(lane), found);
  for (auto& [begin, end, lane] : found) {
    begin = clocks.of(LaneId{lane}).place(begin);
    end = clocks.of(LaneId{lane}).place(end);
  }
  return found;
}

// Calls visit(cell, time) for each cell that [begin, end) reaches into.
template <class Visit>
void for_cells(const Frame& frame, Time begin, Time end, Visit visit) {
  for (Time cell = std::max<Time>(0, (begin - frame.from) / frame.cell); cell < static_cast<Time>(frame.columns);
       ++cell) {
    const Time edge = frame.from + cell * frame.cell;
    if (edge >= end) return;
    if (const Time time = std::min(end, edge + frame.cell) - std::max(begin, edge); time > 0)
      visit(static_cast<std::size_t>(cell), time);
  }
}

// Idleness is the empty name, which wins ties as the lowest id does.
std::vector<std::string> plain_row(const StoredRun& run, const Clocks& clocks, const Frame& frame, std::size_t row,
                                   std::size_t depth) {
  std::vector<std::map<std::string, Time>> times(frame.columns, {{"", frame.cell * std::ssize(frame.rows[row])}});
  for (const LaneId lane : frame.rows[row]) {
    const std::vector<Step>& steps = run.events(lane).steps;
    for (std::size_t at = 0; at + 1 < steps.size(); ++at) {
      for_cells(frame, clocks.of(lane).place(steps[at].time), clocks.of(lane).place(steps[at + 1].time),
                [&](std::size_t cell, Time time) {
                  const std::vector<FunctionId> stack = run.plain.trace.contexts.stack(steps[at].context);
                  if (stack.empty()) return;
                  times[cell][run.plain.trace.functions[stack[std::min(depth - 1, stack.size() - 1)]].name] += time;
                  times[cell][""] -= time;
                });
    }
  }
  std::vector<std::string> winners;
  winners.reserve(times.size());
  for (const auto& cell : times)
    winners.push_back(std::ranges::max_element(cell, {}, [](const auto& one) { return one.second; })->first);
  return winners;
}

std::vector<std::uint8_t> plain_marks(const StoredRun& run, const Clocks& clocks, const Frame& frame, std::size_t row) {
  std::vector<std::uint8_t> marks(frame.columns);
  for (const auto& [begin, end, lane] : plain_occurrences(run, clocks, frame.rows[row], "f1")) {
    for_cells(frame, begin, std::max(end, begin + 1), [&](std::size_t cell, Time /*time*/) { marks[cell] = 1; });
  }
  return marks;
}

// Around a step, and of any length.
Window window_near_a_step(const StoredRun& run, const Clocks& clocks, std::mt19937_64& random) {
  const LaneId lane{static_cast<std::uint32_t>(random() % run.index->trace().lanes.size())};
  const std::vector<Step>& steps = run.events(lane).steps;
  const Time middle = steps.empty() ? 0 : clocks.of(lane).place(steps[random() % steps.size()].time);
  const auto reach = [&, bits = random() % 26] { return static_cast<Time>(random() % (std::uint64_t{1} << bits)); };
  return random() % 5 == 0 ? Window{0, clocks.span() + 1} : Window{middle - reach(), middle + 1 + reach()};
}

void expect_exact(const StoredRun& run, const Clocks& clocks, const Frame& frame, std::uint32_t depth) {
  for (std::size_t row = 0; row < frame.rows.count; ++row) {
    std::vector<std::string> names;
    for (const std::uint32_t cell : frame.cells_of(row))
      names.push_back(cell == 0 ? "" : run.index->trace().functions[FunctionId{cell}].name);
    ASSERT_EQ(names, plain_row(run, clocks, frame, row, depth)) << "row " << row;
    const std::span marks = std::span(frame.marks).subspan(row * frame.columns, frame.columns);
    ASSERT_EQ(std::vector(marks.begin(), marks.end()), plain_marks(run, clocks, frame, row)) << "row " << row;
  }
}

class Frames : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(workspace.cache_option); }

  TemporaryFile unique{""};
  Workspace workspace{.cache_option = unique.path() + ".cache"};
  Progress progress;
};

TEST_F(Frames, EqualBruteForceWithAndWithoutLevels) {
  for (std::uint64_t seed = 0; seed < 36; ++seed) {
    SCOPED_TRACE(seed);
    const StoredRun run({seed, seed % 2 == 0, seed % 3 == 0 ? 400U : 7000U});
    const Trace& trace = run.index->trace();
    const Clocks clocks(
        trace.lanes, seed % 4 == 3 ? std::vector<ClockCorrection>{{777}, {-12'345}} : std::vector<ClockCorrection>{});
    const double steps_worth_levels = seed % 5 < 3 ? 0 : 1e18;
    FrameEngine engine(*run.index, clocks, Selection(seed % 7 == 0 ? "2-6" : "", ""), workspace, progress,
                       steps_worth_levels);
    std::mt19937_64 random(seed);
    FrameQuestion question{.height = seed % 3 == 1 ? 2U : 100U,
                           .depth = static_cast<std::uint32_t>(random() % 3),
                           .marked = {trace.functions.find("f1").value()}};
    Frame frame;
    for (int round = 0; round < 6; ++round) {
      question.window = round == 0 ? Window{0, clocks.span() + 1} : window_near_a_step(run, clocks, random);
      question.width = 1 + random() % (round % 2 == 0 ? 700 : 9);
      question.rule = round == 5 ? GridRule::at_most : GridRule::at_least;
      with_workers(1 + seed % 2, [&] { engine.draw(question, frame); });
      ASSERT_LE(frame.from, question.window.begin);
      ASSERT_GE(frame.from + static_cast<Time>(frame.columns) * frame.cell, question.window.end);
      ASSERT_LE(frame.columns, round == 5 ? std::max<std::size_t>(question.width, 2) : 2 * question.width + 1);
      ASSERT_TRUE(round == 5 || frame.cell == 1 || frame.columns >= question.width);
      expect_exact(run, clocks, frame, question.depth);
    }
  }
  EXPECT_GT(Cache(workspace).entries().size(), 20U);
}

TEST_F(Frames, AGroupThatIsSweptInPartsEqualsBruteForce) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const StoredRun run({seed, seed % 2 == 0, 2000});
    const Trace& trace = run.index->trace();
    const Clocks clocks(trace.lanes);
    const Colouring colouring = Colouring::by_function(trace, 0);
    const Frame grid{.cell = clocks.span() / 50 + 1,
                     .columns = 50,
                     .rows = {{trace.lanes.shown().begin(), trace.lanes.shown().end()}, 1},
                     .cells = {},
                     .marks = {}};
    std::vector<Time> edges;
    while (edges.size() <= grid.columns) edges.push_back(std::ssize(edges) * grid.cell);
    GroupSweep sweep(*run.index, clocks, colouring, 20);
    std::vector<std::string> names;
    for (const std::uint32_t winner : sweep.winners(grid.rows[0], edges))
      names.push_back(winner == 0 ? "" : trace.functions[FunctionId{winner}].name);
    ASSERT_EQ(names, plain_row(run, clocks, grid, 0, 0)) << "seed " << seed;
  }
}

TEST_F(Frames, FindEqualsBruteForce) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const bool sampled = seed % 2 == 0;
    const StoredRun run({seed, sampled, seed % 6 < 2 ? 12'000U : 400U});
    const Trace& trace = run.index->trace();
    const Clocks clocks(trace.lanes);
    std::mt19937_64 random(seed);
    const Window window = seed % 3 == 0 ? Window{} : window_near_a_step(run, clocks, random);
    Stretches expected;
    for (const auto& [begin, end, lane] : plain_occurrences(run, clocks, trace.lanes.shown(), "f1")) {
      if (sampled ? window.clamp(begin) < window.clamp(end) : window.contains(begin))
        expected.emplace_back(window.clamp(begin), window.clamp(end), lane);
    }
    const Occurrences found =
        find_occurrences(*run.index, clocks, {{*trace.functions.find("f1")}, {}, window, 1'000'000}, workspace);
    Stretches got;
    for (const Occurrence& one : found.earliest) got.emplace_back(one.begin, one.end, raw(one.lane));
    std::ranges::sort(expected);
    std::ranges::sort(got);
    EXPECT_EQ(got, expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace ranksight::testing
