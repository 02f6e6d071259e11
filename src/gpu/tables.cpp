#include "gpu/tables.hpp"

#include "base/hash_map.hpp"
#include "gpu/names.hpp"

namespace ranksight {
namespace {

// The time that some windows cover, which come by their begin.
class Covered {
 public:
  void add(const Window& window) {
    time_ += std::max(window.end, reached_) - std::max(window.begin, reached_);
    reached_ = std::max(reached_, window.end);
  }
  Time time() const { return time_; }

 private:
  Time time_ = 0;
  Time reached_ = std::numeric_limits<Time>::min();
};

GpuUse use_of_gpu(const GpuJob& job, const GpuJob::Gpu& gpu, const Scope& scope) {
  Covered busy;
  Covered computing;
  Covered communicating;
  Covered with_copies;
  Extent extent;
  const RankWork& work = job.ranks[gpu.rank];
  for (const GpuOperation& one : work.operations) {
    const Window time{scope.window.clamp(one.time.begin), scope.window.clamp(one.time.end)};
    if (one.gpu != gpu.place || time.begin == time.end) continue;
    with_copies.add(time);
    if (one.doing != Doing::computing && one.doing != Doing::moving) continue;
    busy.add(time);
    (one.doing == Doing::computing ? computing : communicating).add(time);
    extent.cover({time.begin, time.end});
  }
  const Time length = extent.empty() ? 0 : scope.recorded_in(gpu.rank, {extent.first, extent.last});
  return {.rank = scope.rank_at(gpu.rank),
          .device = work.devices[gpu.place],
          .busy = busy.time(),
          .idle = std::max<Time>(0, length - busy.time()),
          .communication = communicating.time(),
          .exposed_communication = busy.time() - computing.time(),
          .exposed_copies = with_copies.time() - busy.time()};
}

// What a link carries for each byte of a collective.
double bus_factor(Collective kind, bool is_all_to_all, std::uint32_t members) {
  const double others = members == 0 ? 0 : 1 - 1.0 / members;
  if (kind == Collective::all_reduce) return 2 * others;
  return kind == Collective::all_to_all || is_all_to_all ? others : 1;
}

void add_call(const PeerCall& call, const GpuOperation& kernel, CollectiveUse& use) {
  ++use.calls;
  use.unfollowed += call.met < std::max(kernel.members, 2U) ? 1 : 0;
  use.waiting += call.ready - call.time.begin;
  use.moving += call.time.end - call.ready;
  use.bytes += kernel.size;
  // NCCL runs an all-to-all as sends and receives.
  const bool is_all_to_all = kernel.members > 0 && use.name.find("SendRecv") != std::string::npos;
  use.bus_bytes +=
      static_cast<double>(kernel.size) * bus_factor(call.collective, is_all_to_all, std::max(kernel.members, call.met));
}

void add_calls(const GpuJob& job, std::uint32_t rank, const std::function<CollectiveUse&(FunctionId)>& use_of) {
  const RankWork& work = job.ranks[rank];
  for (const GpuOperation& one : work.operations) {
    if (one.doing != Doing::moving || !job.is_judged(rank, one.time.begin)) continue;
    add_call(one.peer_call == no_number ? PeerCall{one.time, one.time.begin} : work.peer_calls[one.peer_call], one,
             use_of(one.function));
  }
  for (const PeerCall& call : work.peer_calls) {
    if (call.is_on_host && job.is_judged(rank, call.time.begin)) add_call(call, {}, use_of(call.function));
  }
}

std::vector<CollectiveUse> collectives_of(const GpuJob& job, const Scope& scope) {
  std::map<FunctionId, CollectiveUse> uses;
  const auto use_of = [&](FunctionId function) -> CollectiveUse& {
    const auto [entry, is_new] = uses.try_emplace(function);
    if (is_new) entry->second.name = scope.name_of(function);
    return entry->second;
  };
  for (const std::uint32_t rank : scope.chosen) add_calls(job, rank, use_of);
  for (const GpuJob::Gpu& gpu : job.gpus) {
    for (const auto& [time, activity, operation, call] : job.stretches_of(gpu)) {
      if (activity.doing == Doing::waiting) use_of(activity.function).exposed_waiting += time.end - time.begin;
      if (activity.doing == Doing::moving) use_of(activity.function).exposed_moving += time.end - time.begin;
    }
  }
  std::vector<CollectiveUse> rows;
  for (auto& [function, use] : uses) {
    use.moving = std::max(use.moving, use.exposed_moving);
    if (use.calls > 0) rows.push_back(std::move(use));
  }
  std::ranges::stable_sort(rows, std::greater(),
                           [](const CollectiveUse& one) { return std::pair(one.exposed_moving, one.moving); });
  return rows;
}

struct Launches {
  std::uint64_t count = 0;
  Int128 time = 0;
};

FunctionId function_in(std::uint64_t key) { return FunctionId{static_cast<std::uint32_t>(key)}; }

template <class NameOf>
std::vector<KernelShare> shares_by_name(const IntegerMap<Launches>& sums, NameOf name_of) {
  std::map<std::string, KernelShare> by_name;
  for (const auto& [key, sum] : sums) {
    const std::string name(name_of(key));
    KernelShare& row = by_name[name];
    row = {name, row.launches + sum.count, row.time + sum.time};
  }
  std::vector<KernelShare> rows;
  rows.reserve(by_name.size());
  for (auto& [name, row] : by_name) rows.push_back(std::move(row));
  std::ranges::stable_sort(rows, std::greater(), &KernelShare::time);
  return rows;
}

}  // namespace

GpuTables tables_of(const GpuJob& job, const Scope& scope) {
  GpuTables tables{.collectives = collectives_of(job, scope)};
  for (const GpuJob::Gpu& gpu : job.gpus) tables.gpus.push_back(use_of_gpu(job, gpu, scope));
  IntegerMap<Launches> by_kernel;  // by what it does, and its function
  IntegerMap<Launches> by_operator;
  for (const std::uint32_t rank : scope.chosen) {
    for (const GpuOperation& one : job.ranks[rank].operations) {
      if (!job.is_judged(rank, one.time.begin)) continue;
      const PathMeaning& launcher = job.paths[raw(one.launcher)];
      const FunctionId operation =
          launcher.operation == FunctionId::idle ? launcher.activity.function : launcher.operation;
      for (Launches* const sum : {&by_kernel[pack(raw(one.doing), raw(one.function))], &by_operator[raw(operation)]}) {
        ++sum->count;
        sum->time += one.time.end - one.time.begin;
      }
    }
  }
  tables.classes = shares_by_name(by_kernel, [&](std::uint64_t key) -> std::string_view {
    const Doing doing{static_cast<std::uint8_t>(key >> 32U)};
    if (doing == Doing::computing) return class_of_kernel(scope.trace.functions[function_in(key)].name);
    return doing == Doing::moving ? "communication" : "copies";
  });
  if (by_operator.size() > by_operator.count(raw(FunctionId::idle))) {
    tables.operators = shares_by_name(by_operator, [&](std::uint64_t key) {
      return function_in(key) == FunctionId::idle ? "(launch not in the trace)" : scope.name_of(function_in(key));
    });
  }
  return tables;
}

}  // namespace ranksight
