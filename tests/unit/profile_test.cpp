// Profiles, whole and of windows, against sums taken one step at a time.
#include "analysis/profile.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "analysis/census.hpp"
#include "analysis/gaps.hpp"
#include "base/text.hpp"
#include "store/definitions.hpp"
#include "unit/random_run.hpp"

namespace ranksight::testing {
namespace {

using RowTexts = std::map<std::string, std::string>;

std::string spread_text(const Spread& spread) {
  return fmt::format("{} {} {}@{} {}@{}", spread.total, spread.mean, spread.min, spread.min_rank, spread.max,
                     spread.max_rank);
}

RowTexts row_texts(const Profile& profile, const Trace& trace) {
  RowTexts texts;
  for (const ProfileRow& row : profile.rows) {
    const std::string name = profile.tree ? joined(row.path_in(trace), ";") : row.function_in(trace).name;
    texts[name] = fmt::format("{} | {} | {}", row.calls, spread_text(row.inclusive), spread_text(row.exclusive));
  }
  return texts;
}

class PlainProfile {
 public:
  // The window is on the input's clock.
  PlainProfile(const Recording& run, const ProfileQuestion& question, const Window& window)
      : trace_(run.trace), question_(question), window_(window) {
    for (const LaneId lane : question.selection.lanes(trace_.lanes)) {
      const Lane& about = trace_.lanes[lane];
      add_lane(about.rank, run.lanes.at(lane));
      const bool is_main = trace_.lanes.lanes_at(trace_.lanes.position_of(about.rank)).front() == lane;
      if (is_main && shows_gaps(trace_)) add_gaps(about, run.lanes.at(lane));
    }
  }

  RowTexts texts() {
    RowTexts texts;
    for (auto& [name, row] : rows_) {
      const Spread inclusive = spread_of(row.inclusive);
      if (row.calls == 0 && inclusive.total == 0) continue;
      texts[name] =
          fmt::format("{} | {} | {}", row.calls, spread_text(inclusive), spread_text(spread_of(row.exclusive)));
    }
    return texts;
  }

 private:
  struct Row {
    std::uint64_t calls = 0;
    std::map<Rank, Int128> inclusive;
    std::map<Rank, Int128> exclusive;
  };

  // The row of each frame, outermost first.
  std::vector<std::string> rows_of(ContextId context) const {
    std::vector<std::string> names = trace_.path(context);
    for (std::size_t at = 1; question_.tree && at < names.size(); ++at) names[at] = names[at - 1] + ";" + names[at];
    return names;
  }

  void add_lane(Rank rank, const LaneEvents& events) {
    for (std::size_t at = 0; at < events.steps.size(); ++at) {
      const Step& step = events.steps[at];
      const std::vector<std::string> names = rows_of(step.context);
      if (names.empty()) continue;
      const Time time =
          window_.clamp(events.steps[std::min(at + 1, events.steps.size() - 1)].time) - window_.clamp(step.time);
      rows_[names.back()].calls += step.kind == StepKind::enter && window_.contains(step.time) ? 1U : 0U;
      rows_[names.back()].exclusive[rank] += time;
      for (const std::string& name : std::set(names.begin(), names.end())) rows_[name].inclusive[rank] += time;
    }
    for (const Overlap& overlap : events.overlaps) {
      const std::vector<std::string> names = rows_of(overlap.context);
      if (std::ranges::count(names, names.back()) > 1) continue;
      rows_[names.back()].inclusive[rank] += window_.clamp(overlap.end) - window_.clamp(overlap.cut);
    }
  }

  void add_gaps(const Lane& lane, const LaneEvents& events) {
    if (lane.extent.empty()) return;
    Row& row = rows_[std::string(gap_name)];
    Step before{lane.extent.first, ContextId::idle, StepKind::leave};
    std::vector<Step> steps = events.steps;
    steps.push_back({lane.extent.last, ContextId::idle, StepKind::leave});
    for (const Step& step : steps) {
      if (before.context == ContextId::idle)
        row.exclusive[lane.rank] += window_.clamp(step.time) - window_.clamp(before.time);
      before = step;
    }
    row.inclusive = row.exclusive;
  }

  Spread spread_of(std::map<Rank, Int128>& by_rank) const {
    const std::vector<Rank> ranks = question_.selection.ranks(trace_.lanes);
    Spread spread;
    spread.min_rank = std::ranges::min(ranks, {}, [&](Rank rank) { return by_rank[rank]; });
    spread.max_rank = std::ranges::min(ranks, {}, [&](Rank rank) { return -by_rank[rank]; });
    spread.min = by_rank[spread.min_rank];
    spread.max = by_rank[spread.max_rank];
    for (const Rank rank : ranks) spread.total += by_rank[rank];
    spread.mean = (spread.total + std::ssize(ranks) / 2) / std::ssize(ranks);
    return spread;
  }

  const Trace& trace_;
  const ProfileQuestion& question_;
  Window window_;
  std::map<std::string, Row> rows_;
};

// Between the times of two steps, give or take a nanosecond, on the input's clock.
Window random_window(const Recording& run, std::mt19937_64& random) {
  std::vector<Time> times = {0};
  for (const auto& [lane, events] : run.lanes) {
    for (const Step& step : events.steps) times.push_back(step.time);
  }
  const auto any_time = [&] { return times[random() % times.size()] + static_cast<Time>(random() % 3) - 1; };
  const auto [begin, end] = std::minmax({any_time(), any_time()});
  return {begin, end + 1};
}

TEST(Profile, EqualsPlainSums) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const Recording run({}, [&](Reading& reading) { write_random_run({seed, seed % 3 == 0}, reading); });
    const ProfileQuestion question{Selection(seed % 4 == 0 ? "2-4" : "", ""), seed % 2 == 1};
    Accumulated<ProfileSums> sums(run.trace, question);
    run.replay(sums);
    EXPECT_EQ(row_texts(sums.merged().result(), run.trace), PlainProfile(run, question, {}).texts()) << "seed " << seed;
  }
}

TEST(Profile, OfAStoredWindowEqualsPlainSums) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const StoredRun run({seed, seed % 3 == 0, seed % 8 < 3 ? 12'000U : 600U});
    const Trace& trace = run.index->trace();
    const Clocks clocks(trace.lanes);
    std::mt19937_64 random(seed);
    for (int round = 0; round < 3; ++round) {
      const Window window = random_window(run.plain, random);
      const IndexWindow cut{&*run.index, &clocks, {window.begin - clocks.origin(), window.end - clocks.origin()}};
      const ProfileQuestion question{Selection(seed % 5 == 0 ? "0,6" : "", ""), seed % 2 == 1, cut};
      with_workers(1 + seed % 3, [&] {
        Accumulated<ProfileSums> sums(trace, question);
        Progress progress;
        run.index->replay(sums, question.selection, clocks, cut.window, progress);
        EXPECT_EQ(row_texts(sums.merged().result(), trace), PlainProfile(run.plain, question, window).texts())
            << "seed " << seed;
      });
    }
  }
}

TEST(Store, KeepsEveryEvent) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const StoredRun run({seed, seed % 3 == 0, 3000});
    Recording replayed({}, [&](Reading& reading) {
      read_outline(run.index->container(), reading.trace);
      read_names(run.index->container(), reading.trace);
      run.index->replay(reading.consumer, {}, Clocks(reading.trace.lanes), {}, reading.progress);
    });
    EXPECT_EQ(replayed.text(), run.plain.text()) << "seed " << seed;
  }
}

TEST(Store, CountsAWindowOfALongLaneFromItsSummaries) {
  const StoredRun run({3, true, 400'000});
  const Trace& trace = run.index->trace();
  const Clocks clocks(trace.lanes);
  const Selection all;
  std::mt19937_64 random(1);
  for (int round = 0; round < 10; ++round) {
    const Window window = random_window(run.plain, random);
    std::int64_t inside = 0;
    for (const auto& [lane, events] : run.plain.lanes) {
      inside += std::ranges::count_if(events.steps, [&](const Step& step) { return window.contains(step.time); });
    }
    Accumulated<EventCounter> counter(trace, all);
    Progress progress;
    run.index->replay(counter, all, clocks, {window.begin - clocks.origin(), window.end - clocks.origin()}, progress);
    EXPECT_EQ(counter.merged().result().samples, inside);
  }
}

TEST(Store, BytesDependOnNeitherWorkersNorMemory) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const RunShape shape{seed, seed % 3 == 0, 20'000};
    const StoredRun alone(shape);
    const StoredRun crowded(shape, {.workers = 3, .memory = 300'000});
    EXPECT_TRUE(file_bytes(alone.file.path()) == file_bytes(crowded.file.path())) << "seed " << seed;
  }
}

}  // namespace
}  // namespace ranksight::testing
