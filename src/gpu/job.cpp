#include "gpu/job.hpp"

#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "gpu/streams.hpp"
#include "gpu/stretches.hpp"

namespace ranksight {
namespace {

// If one of a window's first operations is queued for longer, the GPU is still busy with work from before the trace.
constexpr Time longest_first_latency = 500'000;

Window life_of(const Scope& scope, std::uint32_t rank) {
  return {scope.lives[rank].begin, std::max(scope.lives[rank].begin, scope.end_of(rank))};
}

RankWork work_of_rank(const Scope& scope, const WaitStates& waits, std::span<const PathMeaning> paths,
                      std::uint32_t rank, const std::string& step) {
  RankWork work = read_streams(scope, waits, paths, rank);
  const Host host(scope, paths, rank, step, work);
  for (std::uint32_t gpu = 0; gpu < work.devices.size(); ++gpu)
    work.stretches.push_back(stretches_of(work, gpu, life_of(scope, rank), host, paths));
  return work;
}

// Within the call, whose end may be the next step's begin.
Time launch_time(const GpuOperation& one) { return one.issued == never_issued ? one.time.begin : one.issued - 1; }

// How many steps have begun by then.
std::size_t steps_begun(const RankWork& work, Time time) {
  const auto begin_of = [](const MarkedStep& one) { return one.time.begin; };
  return static_cast<std::size_t>(std::ranges::upper_bound(work.steps, time, {}, begin_of) - work.steps.begin());
}

// A step lasts until the GPU has done what it has launched. Steps that follow each other are one window.
std::vector<Window> windows_of_steps(const RankWork& work, std::span<const Window> holes) {
  std::vector<MarkedStep> steps = work.steps;
  for (const GpuOperation& one : work.operations) {
    const std::size_t begun = steps_begun(work, launch_time(one));
    if (begun > 0 && launch_time(one) <= work.steps[begun - 1].time.end)
      steps[begun - 1].time.end = std::max(steps[begun - 1].time.end, one.time.end);
  }
  std::vector<Window> windows;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const Window& time = steps[at].time;
    const Window gap{windows.empty() ? time.begin : windows.back().end, time.begin};
    const bool follows = at > 0 && (gap.begin >= gap.end || (steps[at].number == steps[at - 1].number + 1 &&
                                                             time_outside(holes, gap) == gap.end - gap.begin));
    if (!follows) windows.push_back(time);
    windows.back().end = std::max(windows.back().end, time.end);
  }
  return windows;
}

// A host runs ahead of its GPU, which at first may still have older work, traced or not. That is left out.
Time begin_of_own_work(const RankWork& work, const Window& window) {
  const auto launched_within = [&](const GpuOperation& one) {
    return one.thread != no_number && one.issued >= window.begin;
  };
  const auto begin_of = [](const GpuOperation& one) { return one.time.begin; };
  const auto first = std::ranges::lower_bound(work.operations, window.begin, {}, begin_of);
  const auto own = std::ranges::find_if(first, work.operations.end(), launched_within);
  if (own == work.operations.end() || own->time.begin >= window.end) return window.begin;
  Time begin = window.begin;
  if (!work.steps.empty()) {
    for (auto older = first == work.operations.begin() ? first : first - 1; older != own; ++older)
      begin = std::max(begin, std::min(older->time.end, own->time.begin));
  }
  Time busy = 0;
  Time busy_until = begin;
  for (auto one = own; one != work.operations.end() && one->time.begin < window.end && busy < longest_first_latency;
       ++one) {
    const Time held = one->time.begin - std::max(busy_until, launch_time(*one));
    if (held > longest_first_latency && one->doing != Doing::pageable) begin = one->time.begin;
    busy += one->time.end - one->time.begin;
    busy_until = std::max(busy_until, one->time.end);
  }
  return begin;
}

Extent kernels_of(const std::vector<RankWork>& ranks) {
  Extent extent;
  for (const RankWork& work : ranks) {
    for (const GpuOperation& one : work.operations) {
      if (one.doing == Doing::computing || one.doing == Doing::moving) extent.cover({one.time.begin, one.time.end});
    }
  }
  return extent;
}

// What is left of some windows within the part that is asked about and recorded.
std::vector<Window> recorded_parts(std::span<const Window> windows, const Scope& scope, std::uint32_t rank) {
  const Window life = life_of(scope, rank);
  const RankClock as_it_is(ClockCorrection{}, 0);
  HoleCutter cutter(scope.coverage.holes_of(rank), as_it_is);
  std::vector<Window> parts;
  for (const Window& window : windows) {
    cutter.cut({scope.elapsed.clamp(life.clamp(window.begin)), scope.elapsed.clamp(life.clamp(window.end))},
               [&](Time begin, Time end) {
                 if (begin < end) parts.push_back({begin, end});
               });
  }
  return parts;
}

std::vector<GpuStretch> parts_within(std::vector<GpuStretch> stretches, std::span<const Window> windows) {
  if (windows.size() == 1) {
    for (GpuStretch& one : stretches) one.time = {windows[0].clamp(one.time.begin), windows[0].clamp(one.time.end)};
    std::erase_if(stretches, [](const GpuStretch& one) { return one.time.begin == one.time.end; });
    return stretches;
  }
  std::vector<GpuStretch> parts;
  parts.reserve(stretches.size());
  for (const Window& window : windows) {
    auto one = std::ranges::upper_bound(stretches, window.begin, {}, [](const GpuStretch& it) { return it.time.end; });
    for (; one != stretches.end() && one->time.begin < window.end; ++one)
      parts.emplace_back(*one).time = {window.clamp(one->time.begin), window.clamp(one->time.end)};
  }
  return parts;
}

}  // namespace

std::optional<GpuJob> GpuJob::of(const Scope& scope, const WaitStates& waits, const std::string& step) {
  const LaneTable& lanes = scope.trace.lanes;
  if (std::ranges::none_of(lanes.shown(), [&](LaneId lane) { return lanes[lane].kind == LaneKind::gpu; }))
    return std::nullopt;
  GpuJob job{meanings_of_paths(scope.trace)};
  job.ranks = scope.map_chosen([&](std::uint32_t rank) { return work_of_rank(scope, waits, job.paths, rank, step); });
  const Extent kernels = kernels_of(job.ranks);
  if (kernels.empty()) return std::nullopt;

  std::set<std::int64_t> numbers;
  job.judged.resize(job.ranks.size());
  for (const std::uint32_t rank : scope.chosen) {
    RankWork& work = job.ranks[rank];
    std::vector<Window> windows = work.steps.empty() ? std::vector<Window>{{kernels.first, kernels.last}}
                                                     : windows_of_steps(work, scope.coverage.holes_of(rank));
    for (Window& window : windows) window.begin = begin_of_own_work(work, window);
    job.judged[rank] = recorded_parts(windows, scope, rank);
    for (std::uint32_t place = 0; place < work.devices.size(); ++place) {
      work.stretches[place] = parts_within(std::move(work.stretches[place]), job.judged[rank]);
      job.gpus.push_back({rank, place});
    }
    for (const MarkedStep& one : work.steps) numbers.insert(one.number);
  }
  if (numbers.empty() && !step.empty())
    throw UsageError(fmt::format("--step: no main thread calls '{}'. `ranksight profile` lists the functions.", step));
  job.step_numbers.assign(numbers.begin(), numbers.end());
  return job;
}

std::size_t GpuJob::step_of(std::uint32_t rank, const GpuStretch& stretch) const {
  const RankWork& work = ranks[rank];
  if (work.steps.empty()) return 0;
  const Time launched =
      stretch.operation == no_number ? stretch.time.begin : launch_time(work.operations[stretch.operation]);
  const MarkedStep& step =
      work.steps[std::max<std::size_t>(steps_begun(work, std::min(launched, stretch.time.begin)), 1) - 1];
  return static_cast<std::size_t>(std::ranges::lower_bound(step_numbers, step.number) - step_numbers.begin());
}

bool GpuJob::is_judged(std::uint32_t rank, Time time) const {
  const auto window = std::ranges::upper_bound(judged[rank], time, {}, &Window::end);
  return window != judged[rank].end() && window->contains(time);
}

}  // namespace ranksight
