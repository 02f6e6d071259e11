#include "gpu/accounts.hpp"

#include <set>

#include "base/hash_map.hpp"
#include "gpu/tables.hpp"

namespace ranksight {
namespace {

Time length_of(const GpuStretch& stretch) { return stretch.time.end - stretch.time.begin; }

GpuLoad load_of(const GpuJob& job, const GpuJob::Gpu& gpu, std::size_t steps) {
  const RankWork& work = job.ranks[gpu.rank];
  GpuLoad load{.rank = gpu.rank,
               .device = work.devices[gpu.place],
               .shares_rank = work.devices.size() > 1,
               .load_by_step = std::vector<Time>(steps)};
  std::array<IntegerMap<Time>, doing_count> times;  // by function and source
  for (const GpuStretch& stretch : job.stretches_of(gpu)) {
    const auto& [doing, function, source] = stretch.activity;
    times[raw(doing)][pack(raw(function), raw(source))] += length_of(stretch);
    if (is_load(doing)) load.load_by_step[job.step_of(gpu.rank, stretch)] += length_of(stretch);
  }
  for (std::uint8_t doing = 0; doing < doing_count; ++doing) {
    for (const auto& [key, time] : times[doing]) {
      load.activities[{Doing{doing}, FunctionId{static_cast<std::uint32_t>(key >> 32U)},
                       FunctionId{static_cast<std::uint32_t>(key)}}] = time;
    }
  }
  std::set<std::uint32_t> lanes;
  for (const GpuOperation& one : work.operations) {
    if (one.gpu != gpu.place || !job.is_judged(gpu.rank, one.time.begin)) continue;
    lanes.insert(one.lane);
    KernelCount& count = load.kernels[one.function];
    count = {count.launches + 1, count.size + one.size, count.time + one.time.end - one.time.begin};
  }
  load.lanes.assign(lanes.begin(), lanes.end());
  return load;
}

// A call counts only if the GPU was still at work when it began.
void add_stalls(const GpuJob& job, const GpuJob::Gpu& gpu, std::map<Activity, Stall>& stalls) {
  const std::span<const GpuStretch> stretches = job.stretches_of(gpu);
  auto next = stretches.begin();
  Stall* latest = nullptr;
  const auto pass_until = [&](Time end) {
    for (; next != stretches.end() && next->time.end <= end; ++next) {
      if (latest && next->activity.doing == Doing::host) latest->idle_after += length_of(*next);
    }
  };
  for (const HostWait& wait : job.ranks[gpu.rank].waits) {
    const PathMeaning& path = job.paths[raw(wait.context)];
    if (wait.is_for_room || !job.is_judged(gpu.rank, wait.time.begin)) continue;
    pass_until(wait.time.begin);
    if (next == stretches.end() || next->activity.doing == Doing::host) continue;
    const Activity place{Doing::host, path.operation == FunctionId::idle ? path.activity.function : path.operation,
                         path.activity.source};
    latest = &stalls.try_emplace(place, Stall{place}).first->second;
    ++latest->calls;
  }
  pass_until(time_limit);
}

Time long_host_gaps_of(std::span<const GpuStretch> stretches) {
  constexpr Time least_long_gap = 1'000'000;
  const auto if_long = [](Time gap) { return gap >= least_long_gap ? gap : 0; };
  Time sum = 0;
  Time gap = 0;
  std::uint32_t ended_by = no_number;
  for (const GpuStretch& stretch : stretches) {
    if (stretch.activity.doing != Doing::host) continue;
    if (std::exchange(ended_by, stretch.operation) != stretch.operation) sum += if_long(std::exchange(gap, 0));
    gap += length_of(stretch);
  }
  return sum + if_long(gap);
}

std::optional<Window> usual_step_of(const RankWork& work) {
  if (work.steps.empty()) return std::nullopt;
  return work.steps[work.steps.size() / 2].time;
}

// A kernel that does not tell its peers, and meets just one of several other GPUs, is a send or a receive.
bool has_nameless_pairs(const GpuJob& job) {
  const auto is_pair = [](const PeerCall& one) { return one.collective == Collective::loose && one.met == 2; };
  return job.gpus.size() > 2 && std::ranges::any_of(job.ranks, [&](const RankWork& work) {
           return std::ranges::any_of(work.peer_calls, is_pair);
         });
}

// Of one lane, or else of its rank's first.
std::optional<std::size_t> gpu_of_lane(const GpuJob& job, const Scope& scope, std::uint32_t lane) {
  const auto own = std::ranges::equal_range(job.gpus, scope.graph.lanes[lane].rank, {}, &GpuJob::Gpu::rank);
  const std::int32_t device = scope.trace.lanes[scope.trace.lanes.all()[lane]].device;
  const auto found = std::ranges::find_if(
      own, [&](const GpuJob::Gpu& one) { return job.ranks[one.rank].devices[one.place] == device; });
  if (own.empty()) return std::nullopt;
  return static_cast<std::size_t>((found == own.end() ? own.begin() : found) - job.gpus.begin());
}

}  // namespace

GpuFacts facts_of(const GpuJob& job, const Scope& scope) {
  GpuFacts facts{.loads = std::vector<GpuLoad>(job.gpus.size()),
                 .tables = tables_of(job, scope),
                 .steps = std::max<std::size_t>(job.step_numbers.size(), 1),
                 .usual_step = usual_step_of(job.ranks[job.gpus.front().rank]),
                 .has_messages = scope.graph.matched > 0 || has_nameless_pairs(job)};
  parallel_for(job.gpus.size(), [&](std::size_t at) { facts.loads[at] = load_of(job, job.gpus[at], facts.steps); });
  std::map<Activity, Stall> stalls;
  for (const GpuJob::Gpu& gpu : job.gpus) {
    add_stalls(job, gpu, stalls);
    facts.long_host_gaps += long_host_gaps_of(job.stretches_of(gpu));
  }
  for (const auto& [place, stall] : stalls) facts.stalls.push_back(stall);
  std::ranges::stable_sort(facts.stalls, std::greater(), &Stall::idle_after);
  facts.has_python_frames =
      std::ranges::any_of(job.paths, [](const PathMeaning& one) { return one.activity.source != FunctionId::idle; });
  facts.free_computing = facts.time_of(Doing::computing);
  for (const CollectiveUse& one : facts.tables.collectives) facts.free_computing -= one.moving - one.exposed_moving;
  facts.free_computing = std::max<Int128>(facts.free_computing, 0);
  return facts;
}

Ledger ledger_of(const GpuJob& job, const GpuFacts& facts, const GpuPricer& pricer, const Scope& scope) {
  Ledger ledger{.workers = job.gpus.size(), .is_of_gpus = true};
  for (const GpuLoad& gpu : facts.loads) {
    Time judged = 0;
    Time useful = 0;
    for (const auto& [activity, time] : gpu.activities) {
      ledger[cause_of(activity.doing)] += time;
      judged += time;
      useful += activity.doing == Doing::computing ? time : 0;
      ledger.flushing += activity.doing == Doing::tracing ? time : 0;
    }
    ledger.most_useful = std::max(ledger.most_useful, useful);
    const Time recorded = scope.recorded_in(gpu.rank, scope.elapsed);
    ledger[Cause::start_up] += recorded - judged;
    ledger[Cause::tracing] += scope.elapsed.end - scope.elapsed.begin - recorded;
  }
  if (facts.has_messages) {
    const Int128 waiting = ledger[Cause::imbalance];
    ledger[Cause::imbalance] = std::min(waiting, Int128{pricer.saving(even_load(facts))} * ledger.workers);
    ledger[Cause::serialisation] = waiting - ledger[Cause::imbalance];
  }
  return ledger;
}

CriticalPath critical_path_of(const GpuJob& job, const Scope& scope) {
  const auto end_of = [&](const GpuJob::Gpu& gpu) {
    return job.stretches_of(gpu).empty() ? 0 : job.stretches_of(gpu).back().time.end;
  };
  GpuJob::Gpu gpu = std::ranges::max(job.gpus, {}, end_of);
  std::map<std::pair<std::uint32_t, FunctionId>, Time> shares;
  CriticalPath path;
  bool has_just_moved = false;
  for (Time now = end_of(gpu);;) {
    const std::span<const GpuStretch> stretches = job.stretches_of(gpu);
    const auto after =
        std::ranges::lower_bound(stretches, now, {}, [](const GpuStretch& one) { return one.time.begin; });
    if (after == stretches.begin()) break;
    const GpuStretch& stretch = after[-1];
    now = std::min(now, stretch.time.end);
    const bool may_move = stretch.activity.doing == Doing::waiting && !std::exchange(has_just_moved, false);
    if (const auto other = may_move
                               ? gpu_of_lane(job, scope, job.ranks[gpu.rank].peer_calls[stretch.peer_call].awaited_lane)
                               : std::nullopt) {
      gpu = job.gpus[*other];
      has_just_moved = true;
      continue;
    }
    has_just_moved = false;
    shares[{gpu.rank, stretch.activity.function}] += now - stretch.time.begin;
    path.length += now - stretch.time.begin;
    if (path.stretches.empty() || path.stretches.back().rank != scope.rank_at(gpu.rank))
      path.stretches.push_back({scope.rank_at(gpu.rank), {now, now}});
    now = path.stretches.back().time.begin = stretch.time.begin;
  }
  std::ranges::reverse(path.stretches);
  for (const auto& [where, time] : shares)
    path.shares.push_back({scope.rank_at(where.first), scope.name_of(where.second), time});
  std::ranges::stable_sort(path.shares, std::greater(), &PathShare::time);
  return path;
}

}  // namespace ranksight
