#include "gpu/streams.hpp"

#include <map>

namespace ranksight {
namespace {

// Of the computing on its rank's busiest GPU. A process often touches GPU 0 once, as it starts.
constexpr double least_share_of_a_worker = 0.01;

// By begin, on the lane's own clock. A kernel that lies within another on its stream is nested in it, and both run.
std::vector<GpuOperation> operations_on(const StoredLane& lane, const Trace& trace,
                                        std::span<const PathMeaning> paths) {
  std::map<std::pair<ContextId, Time>, Time> true_ends;
  for_each_row<Overlap>(lane, [&](const Overlap& one) { true_ends[{one.context, one.begin}] = one.end; });
  std::vector<GpuOperation> found;
  found.reserve(lane.step_count() / 2);
  std::vector<std::pair<ContextId, std::size_t>> open;
  for (const Step& step : all_steps(lane)) {
    const auto has_ended = [&](ContextId context) {
      return step.kind == StepKind::sample || trace.contexts[context].depth > trace.contexts[step.context].depth;
    };
    for (; !open.empty() && has_ended(open.back().first); open.pop_back()) {
      Window& time = found[open.back().second].time;
      const auto cut = true_ends.find({open.back().first, time.begin});
      time.end = cut == true_ends.end() ? step.time : cut->second;
    }
    const std::optional<Doing> doing = paths[raw(step.context)].on_gpu;
    if (step.kind == StepKind::leave || !doing) continue;
    open.emplace_back(step.context, found.size());
    found.push_back({.time = {step.time, step.time},
                     .function = trace.contexts[step.context].function,
                     .lane = trace.lanes[lane.id()].number,
                     .doing = *doing});
  }
  return found;
}

std::span<GpuOperation> begun_at(std::span<GpuOperation> operations, Time time) {
  return std::ranges::equal_range(operations, time, {}, [](const GpuOperation& one) { return one.time.begin; });
}

void add_rows(const StoredLane& lane, std::span<GpuOperation> operations) {
  for_each_row<Transfer>(lane, [&](const Transfer& row) {
    for (GpuOperation& operation : begun_at(operations, row.began)) {
      if (row.operation == Operation::launched && operation.correlation == 0) {
        operation.correlation = row.tag;
        if (operation.doing != Doing::moving) operation.size = row.bytes;
        return;
      }
      if (row.operation == Operation::launched || operation.doing != Doing::moving) continue;
      operation.size = std::max(operation.size, row.bytes);
      if (row.collective != Collective::none)
        operation.members = std::max(operation.members, CollectiveTag::of(row.tag).members);
    }
  });
}

void add_peer_call(const Scope& scope, const WaitStates& waits, const CallRef& ref, RankWork& work) {
  const SyncCall& call = scope.graph[ref];
  const CallWait wait = waits.of(ref);
  const Window time = waits.times_of(ref);
  const auto first = static_cast<std::uint32_t>(work.peer_causes.size());
  if (call.awaits) work.peer_causes.push_back({.meeting = call.meeting});
  for (const Edge& edge : scope.graph.edges_of(ref)) {
    if (edge.type == EdgeType::collective) work.peer_causes.push_back({.meeting = scope.graph[edge.cause].meeting});
    if (waits.binds(edge, time)) work.peer_causes.push_back({.call = edge.cause});
  }
  const std::uint32_t ends_of_message = call.is_tied ? 2 : 0;
  work.peer_calls.push_back(
      {.time = time,
       .ready = time.begin + static_cast<Time>(wait.split.waiting()),
       .ref = ref,
       .awaited_lane = wait.cause.lane,
       .joins = call.contributes ? call.meeting : no_number,
       .met = call.collective == Collective::none ? ends_of_message : waits.meeting(call.meeting).contributors,
       .first_cause = first,
       .causes = static_cast<std::uint32_t>(work.peer_causes.size()) - first,
       .function = call.function,
       .collective = call.collective,
       .is_on_host = scope.trace.lanes[scope.trace.lanes.all()[ref.lane]].kind != LaneKind::gpu});
}

void keep_working_gpus(const LaneTable& lanes, RankWork& work) {
  const auto device_of = [&](const GpuOperation& one) { return lanes[lanes.all()[one.lane]].device; };
  std::map<std::int32_t, Time> kernel_times;
  Time most = 0;
  for (const GpuOperation& one : work.operations) {
    if (one.doing == Doing::computing || one.doing == Doing::moving)
      most = std::max(most, kernel_times[device_of(one)] += one.time.end - one.time.begin);
  }
  for (const auto& [device, time] : kernel_times) {
    if (share(time, most) >= least_share_of_a_worker) work.devices.push_back(device);
  }
  for (GpuOperation& one : work.operations)
    one.gpu = static_cast<std::uint32_t>(std::ranges::find(work.devices, device_of(one)) - work.devices.begin());
  std::erase_if(work.operations, [&](const GpuOperation& one) { return one.gpu == work.devices.size(); });
}

}  // namespace

std::vector<Step> all_steps(const StoredLane& lane) {
  std::vector<Step> steps;
  steps.reserve(lane.step_count());
  StepBuffer buffer;
  for (std::uint64_t block = 0; block < lane.block_count(); ++block)
    std::ranges::copy(lane.steps(block, buffer), std::back_inserter(steps));
  return steps;
}

RankWork read_streams(const Scope& scope, const WaitStates& waits, std::span<const PathMeaning> paths,
                      std::uint32_t rank) {
  RankWork work;
  for (const LaneId id : scope.lanes_of(rank)) {
    const Lane& lane = scope.trace.lanes[id];
    std::vector<GpuOperation> operations;
    if (lane.kind == LaneKind::gpu) {
      const StoredLane stored = scope.index.lane(id);
      operations = operations_on(stored, scope.trace, paths);
      add_rows(stored, operations);
      stored.release();
    }
    for (CallRef ref{lane.number, 0}; ref.call < scope.graph.lanes[lane.number].calls.size(); ++ref.call) {
      for (GpuOperation& one : begun_at(operations, scope.graph[ref].begin)) {
        if (one.doing == Doing::moving) one.peer_call = static_cast<std::uint32_t>(work.peer_calls.size());
      }
      add_peer_call(scope, waits, ref, work);
    }
    for (GpuOperation& one : operations)
      one.time = {scope.place(rank, one.time.begin), scope.place(rank, one.time.end)};
    if (work.operations.empty()) std::swap(work.operations, operations);
    work.operations.insert(work.operations.end(), operations.begin(), operations.end());
  }
  const auto begin_of = [](const GpuOperation& one) { return one.time.begin; };
  if (!std::ranges::is_sorted(work.operations, {}, begin_of)) std::ranges::stable_sort(work.operations, {}, begin_of);
  keep_working_gpus(scope.trace.lanes, work);
  return work;
}

}  // namespace ranksight
