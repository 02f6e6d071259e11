#include "gpu/host.hpp"

#include "base/search_near.hpp"
#include "base/text.hpp"
#include "gpu/streams.hpp"

namespace ranksight {
namespace {

// With so many launches ahead of it, a call that takes long waits for room in the queue.
constexpr std::ptrdiff_t deep_queue = 256;

// Between two operations that are both queued, a GPU is idle for less.
constexpr Time longest_turnaround = 5000;

// Where the trace does not tell, what ends a GPU's idleness has just been launched, unless the host was waiting.
void guess_launches(RankWork& work) {
  std::vector<Time> busy_until(work.devices.size(), -time_limit);
  for (GpuOperation& one : work.operations) {
    const Time idle_from = std::exchange(busy_until[one.gpu], std::max(busy_until[one.gpu], one.time.end));
    if (one.issued != never_issued || one.time.begin - longest_turnaround < idle_from) continue;
    const auto wait =
        std::ranges::lower_bound(work.waits, one.time.begin, {}, [](const HostWait& it) { return it.time.end; });
    one.issued = wait == work.waits.end() ? one.time.begin : std::min(wait->time.begin, one.time.begin);
  }
}

}  // namespace

std::size_t Host::Thread::steps_until(Time time) const {
  return found_last =
             count_before_near(std::span(steps), found_last, [time](const Step& step) { return step.time <= time; });
}

Host::Host(const Scope& scope, std::span<const PathMeaning> paths, std::uint32_t rank, const std::string& step,
           RankWork& work)
    : paths_(paths) {
  std::vector<Launch> launches = read_threads(scope, rank);
  tie_launches(launches.empty() ? launches_by_order(work) : std::move(launches), work);
  add_synchronisations(work);
  std::ranges::stable_sort(work.waits, {}, [](const HostWait& one) { return one.time.end; });
  // A host that is never seen to wait for its GPU cannot be followed, and the gaps then stay as they are.
  if (!work.waits.empty()) guess_launches(work);
  if (!threads_.empty()) add_steps(scope.trace, step, work);
}

std::vector<Host::Launch> Host::read_threads(const Scope& scope, std::uint32_t rank) {
  std::vector<Launch> launches;
  std::vector<LaneId> driving;
  std::vector<LaneId> all;
  for (const LaneId id : scope.lanes_of(rank)) {
    const Lane& lane = scope.trace.lanes[id];
    if (lane.kind != LaneKind::thread) continue;
    const std::size_t before = launches.size();
    for_each_row<Transfer>(scope.index.lane(id), [&](const Transfer& row) {
      if (row.operation == Operation::launch)
        launches.push_back({scope.place(rank, row.time), row.tag, static_cast<std::uint32_t>(driving.size())});
    });
    if (all.empty() || launches.size() > before || !scope.graph.lanes[lane.number].calls.empty()) driving.push_back(id);
    all.push_back(id);
  }
  for (const LaneId id : launches.empty() ? all : driving) {
    const StoredLane lane = scope.index.lane(id);
    Thread& thread = threads_.emplace_back(Thread{scope.trace.lanes[id].number, all_steps(lane)});
    for (Step& one : thread.steps) one.time = scope.place(rank, one.time);
    lane.release();
  }
  return launches;
}

// Without correlation ids, the nth call that launches a kernel is the nth kernel's, if there are as many of both.
std::vector<Host::Launch> Host::launches_by_order(RankWork& work) const {
  std::vector<Launch> launches;
  for (std::uint32_t thread = 0; thread < threads_.size(); ++thread) {
    for (const Step& step : threads_[thread].steps) {
      if (step.kind == StepKind::enter && paths_[raw(step.context)].launches_kernel)
        launches.push_back({step.time, 0, thread});
    }
  }
  std::ranges::stable_sort(launches, {}, &Launch::time);
  std::vector<GpuOperation*> kernels;
  for (GpuOperation& one : work.operations) {
    if (one.doing == Doing::computing || one.doing == Doing::moving) kernels.push_back(&one);
  }
  if (launches.size() != kernels.size()) return {};
  for (GpuOperation& one : work.operations) one.correlation = 0;
  for (std::size_t at = 0; at < kernels.size(); ++at) kernels[at]->correlation = launches[at].correlation = at + 1;
  return launches;
}

Window Host::call_around(const Thread& thread, std::size_t place) const {
  const ContextId call = paths_[raw(thread.steps[place].context)].runtime_call;
  const auto is_outside = [&](const Step& step) { return paths_[raw(step.context)].runtime_call != call; };
  const std::span<const Step> rest = std::span(thread.steps).subspan(place);
  const auto end = call == ContextId::idle ? rest.begin() : std::ranges::find_if(rest, is_outside);
  return {rest.front().time, end == rest.end() ? rest.back().time : end->time};
}

void Host::tie_launches(std::vector<Launch> launches, RankWork& work) const {
  const auto key = [](const Launch& one) { return std::pair(one.correlation, one.time); };
  if (!std::ranges::is_sorted(launches, {}, key)) std::ranges::stable_sort(launches, {}, key);
  std::vector<bool> is_used(launches.size());
  std::size_t first = 0;
  for (auto one = work.operations.begin(); one != work.operations.end(); ++one) {
    const std::span all(launches);
    first = count_before_near(all, first, [&](const Launch& it) { return it.correlation < one->correlation; });
    const std::size_t end =
        count_before_near(all, first, [&](const Launch& it) { return it.correlation <= one->correlation; });
    const std::span alike = all.subspan(first, end - first);
    if (one->correlation == 0 || alike.empty()) continue;
    // A profiler that is started anew counts from 1 again.
    const auto launch =
        std::prev(std::max(std::ranges::upper_bound(alike, one->time.end, {}, &Launch::time), alike.begin() + 1));
    const Thread& thread = threads_[launch->thread];
    const std::size_t place = thread.steps_until(launch->time);
    if (place == 0) continue;
    const Window call = call_around(thread, place - 1);
    one->launcher = thread.steps[place - 1].context;
    one->thread = thread.lane;
    const bool is_copy = one->doing == Doing::copying || one->doing == Doing::pageable;
    const bool waits_for_it =
        is_copy && (call.end > one->time.end || (one->doing == Doing::pageable && call.end > one->time.begin));
    const bool is_queue_deep = one - work.operations.begin() >= deep_queue && one[-deep_queue].time.begin > call.end;
    one->issued = std::min(waits_for_it ? call.begin : call.end, one->time.begin);
    auto&& was_used = is_used[static_cast<std::size_t>(launch - all.begin())];
    if (!was_used && (waits_for_it || is_queue_deep) && !paths_[raw(one->launcher)].waits_for_gpu)
      work.waits.push_back({call, one->launcher, !waits_for_it});
    was_used = true;
  }
}

void Host::add_synchronisations(RankWork& work) const {
  for (const Thread& thread : threads_) {
    bool was_waiting = false;
    for (const Step& step : thread.steps) {
      if (was_waiting) work.waits.back().time.end = step.time;
      const bool waits = paths_[raw(step.context)].waits_for_gpu;
      if (waits && !was_waiting) work.waits.push_back({{step.time, step.time}, step.context});
      was_waiting = waits;
    }
  }
}

void Host::add_steps(const Trace& trace, const std::string& step, RankWork& work) const {
  for (const Thread& thread : threads_) {
    std::optional<std::uint32_t> depth;  // of the step that is open
    for (const Step& one : thread.steps) {
      const Context& context = trace.contexts[one.context];
      if (depth && context.depth < *depth) {
        work.steps.back().time.end = one.time;
        depth.reset();
      }
      if (depth || one.kind != StepKind::enter) continue;
      const Function& function = trace.functions[context.function];
      const std::string_view name = function.name;
      const bool is_label =
          function.role.is_label && name.starts_with(step_label) && (step.empty() || name.starts_with(step + '#'));
      if (!is_label && name != step) continue;
      const auto number = is_label ? parse_integer<std::int32_t>(name.substr(step_label.size())) : std::nullopt;
      work.steps.push_back({{one.time, one.time}, number.value_or(static_cast<std::int32_t>(work.steps.size()))});
      depth = context.depth;
    }
    if (!work.steps.empty()) return;
  }
}

void Host::for_each_piece(const Window& within, std::uint32_t preferred,
                          const std::function<void(const Window&, ContextId, std::uint32_t)>& visit) const {
  for (Window piece{within.begin, within.begin}; piece.end < within.end; piece.begin = piece.end) {
    piece.end = within.end;
    std::pair<Time, std::uint32_t> latest{-time_limit, no_number};  // a step, and its lane
    ContextId context = ContextId::idle;
    for (const Thread& thread : threads_) {
      const std::size_t next = thread.steps_until(piece.begin);
      if (next < thread.steps.size()) piece.end = std::min(piece.end, thread.steps[next].time);
      if (next == 0 || paths_[raw(thread.steps[next - 1].context)].is_blank) continue;
      const Time moved = thread.lane == preferred ? time_limit : thread.steps[next - 1].time;
      if (moved < latest.first) continue;
      latest = {moved, thread.lane};
      context = thread.steps[next - 1].context;
    }
    visit(piece, context, latest.second);
  }
}

}  // namespace ranksight
