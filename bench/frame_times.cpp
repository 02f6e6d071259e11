// Times the frame engine beside a point sampler, which shows in each cell whatever runs at its middle.
//
//   frame_times INDEX CACHE RUNS [NAME_TO_MARK...]
//
// Prints a line of JSON for each frame, with the best of its runs, since one preemption outlasts a frame.
// Both draw the same grid with the same workers, the sampler from records that
// are already in memory. Fails if the engine's cells differ from plain sums over those records.
#include <fmt/format.h>

#include <chrono>
#include <map>

#include "analysis/frame.hpp"
#include "analysis/name_search.hpp"

namespace ranksight {
namespace {

constexpr int deepest_zoom = 20;
constexpr std::size_t checked_row_stride = 16;

// Of one lane, in the run's time. They start with idleness at the earliest time, and end with it at the latest.
struct Records {
  std::vector<Time> times = {std::numeric_limits<Time>::min()};
  std::vector<std::uint32_t> contexts = {0};
};

Records records_of(const StoredLane& lane, const RankClock& clock) {
  Records records;
  records.times.reserve(lane.step_count() + 2);
  records.contexts.reserve(lane.step_count() + 2);
  StepBuffer buffer{};
  for (std::uint64_t block = 0; block < lane.block_count(); ++block) {
    for (const Step& step : lane.steps(block, buffer)) {
      records.times.push_back(clock.place(step.time));
      records.contexts.push_back(raw(step.context));
    }
  }
  records.contexts.back() = 0;  // the last record lasts no time
  records.times.push_back(std::numeric_limits<Time>::max());
  records.contexts.push_back(0);
  return records;
}

// Gallops on from the record of the cell before, then bisects without a branch.
void sample_row(const Records& records, const std::uint32_t* values, const Frame& grid, std::uint32_t* cells) {
  const Time* const times = records.times.data();
  const std::size_t last = records.times.size() - 1;
  const Time cell = grid.cell;
  std::size_t at = 0;
  std::uint32_t value = 0;
  Time time = grid.from + cell / 2;
  for (const std::uint32_t* const end = cells + grid.columns; cells != end; time += cell) {
    if (times[at + 1] <= time) {
      std::size_t stride = 1;
      for (; times[std::min(at + stride, last)] <= time; stride *= 2) at += stride;
      while ((stride /= 2) > 0) at += times[std::min(at + stride, last)] <= time ? stride : 0;
      value = values[records.contexts[at]];
    }
    *cells++ = value;
  }
}

template <class Work>
Time duration_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
}

class Contest {
 public:
  Contest(const Index& index, const Workspace& workspace, int runs)
      : trace_(index.trace()),
        clocks_(trace_.lanes),
        engine_(index, clocks_, Selection{}, workspace, progress_),
        runs_(runs),
        records_(trace_.lanes.size()) {
    parallel_for(records_.size(), [&](std::size_t number) {
      const LaneId lane = trace_.lanes.all()[number];
      records_[raw(lane)] = records_of(index.lane(lane), clocks_.of(lane));
    });
  }

  // Around the middle of the run.
  FrameQuestion zoomed(int doublings) const {
    const Time length = std::max<Time>(clocks_.span() >> doublings, 1);
    const Time begin = (clocks_.span() - length) / 2;
    return {.window = {begin, begin + length}, .width = 2000, .height = 1000};
  }

  void time(std::string_view kind, std::string_view detail, const FrameQuestion& question) {
    const Colouring colouring = Colouring::by_function(trace_, question.depth);
    const Time first = duration_of([&] { engine_.draw(question, frame_); });
    check(colouring, frame_.cells);
    if (!question.marked.empty()) check(Colouring::by_presence(trace_, question.marked), frame_.marks);
    sampled_.resize(frame_.cells.size());
    std::vector<Time> engine;
    std::vector<Time> sampler;
    for (int run = 0; run < runs_; ++run) {
      sampler.push_back(duration_of([&] { sample(colouring); }));
      engine.push_back(duration_of([&] { engine_.draw(question, frame_); }));
    }
    fmt::print(R"({{"kind": "{}", "detail": "{}", "cells": {}, "first_ns": {}, "engine_ns": {}, "sampler_ns": {}}})"
               "\n",
               kind, detail, frame_.columns, first, std::ranges::min(engine), std::ranges::min(sampler));
  }

 private:
  // Of a row of several lanes, a sampler shows the first.
  void sample(const Colouring& colouring) {
    constexpr std::size_t tasks = 32;
    const std::size_t rows = frame_.rows.count;
    parallel_for(tasks, [&](std::size_t task) {
      for (std::size_t row = task * rows / tasks; row < (task + 1) * rows / tasks; ++row) {
        sample_row(records_[raw(frame_.rows[row].front())], colouring.values.data(), frame_,
                   &sampled_[row * frame_.columns]);
      }
    });
  }

  // For each cell of a row, the time of each value.
  std::vector<std::map<std::uint32_t, Time>> sums_of(std::size_t row, const Colouring& colouring) const {
    std::vector<std::map<std::uint32_t, Time>> sums(frame_.columns);
    for (const LaneId lane : frame_.rows[row]) {
      const auto& [times, contexts] = records_[raw(lane)];
      auto at = static_cast<std::size_t>(std::ranges::upper_bound(times, frame_.from) - times.begin()) - 1;
      for (Time now = frame_.from; auto& sum : sums) {
        for (const Time end = now + frame_.cell; now < end;) {
          while (times[at + 1] <= now) ++at;
          const Time until = std::min(times[at + 1], end);
          sum[colouring.values[contexts[at]]] += until - std::exchange(now, until);
        }
      }
    }
    return sums;
  }

  template <class Value>
  void check(const Colouring& colouring, const std::vector<Value>& drawn) const {
    const std::size_t stride = checked_row_stride * frame_.rows[0].size();
    for (std::size_t row = 0; row < frame_.rows.count; row += stride) {
      for (std::size_t cell = row * frame_.columns; const auto& sum : sums_of(row, colouring)) {
        const auto longest = std::ranges::max_element(sum, {}, [](const auto& entry) { return entry.second; });
        if (drawn[cell++] != (colouring.marks ? sum.rbegin()->first : longest->first)) {
          throw Error(fmt::format("a cell of row {} is wrong for {}", row, colouring.description));
        }
      }
    }
  }

  const Trace& trace_;
  Clocks clocks_;
  Progress progress_;
  FrameEngine engine_;
  int runs_;
  std::vector<Records> records_;
  Frame frame_;
  std::vector<std::uint32_t> sampled_;
};

void time_all(std::span<char*> arguments) {
  const File file = File::open(arguments[0]);
  const Index index(file);
  const Workspace workspace{.cache_option = arguments[1]};
  Contest contest(index, workspace, std::stoi(arguments[2]));
  for (int doublings = 0; doublings <= deepest_zoom; ++doublings) {
    contest.time("zoom", std::to_string(1 << doublings), contest.zoomed(doublings));
  }
  FrameQuestion question = contest.zoomed(0);
  question.depth = 4;
  contest.time("depth", std::to_string(question.depth), question);
  question.depth = 0;
  for (const char* name : arguments.subspan(3)) {
    question.marked = {functions_named(index.trace().functions, name, false).at(0)};
    contest.time("mark", name, question);
  }
}

}  // namespace
}  // namespace ranksight

int main(int argc, char** argv) {
  try {
    if (argc < 4) throw ranksight::Error("give INDEX CACHE RUNS [NAME_TO_MARK...]");
    const std::span arguments(argv + 1, argv + argc);
    ranksight::with_workers(ranksight::default_workers(), [&] { ranksight::time_all(arguments); });
  } catch (const std::exception& error) {
    std::fputs(fmt::format("frame_times: {}\n", error.what()).c_str(), stderr);
    return 1;
  }
}
