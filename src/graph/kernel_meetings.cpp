#include "graph/kernel_meetings.hpp"

#include <map>

#include "base/error.hpp"
#include "base/hash_map.hpp"
#include "graph/kernel_series.hpp"

namespace ranksight {
namespace {

struct CallOnGpu {
  SyncCall* call;
  std::uint32_t sequence;
};

// By GPU and series.
using CallsOnGpus = std::map<std::pair<std::int32_t, std::uint64_t>, std::vector<CallOnGpu>>;

CallsOnGpus calls_on_gpus(Rank rank, std::span<const LaneSync> lanes, const LaneTable& table) {
  CallsOnGpus found;
  for (const LaneSync& sync :
       std::ranges::equal_range(lanes, rank, {}, [&](const LaneSync& one) { return table[one.lane].rank; })) {
    const Lane& lane = table[sync.lane];
    for (std::size_t at = 0; lane.kind == LaneKind::gpu && at < sync.calls.size(); ++at) {
      SyncCall& call = sync.calls[at];
      if (call.collective == Collective::none) continue;
      const std::uint64_t key = pack(call.meeting, call.meeting == no_communicator ? raw(call.function) : 0);
      found[{lane.device, key}].push_back({&call, at < sync.sequences.size() ? sync.sequences[at] : 0});
    }
  }
  for (auto& [series, calls] : found)
    std::ranges::stable_sort(calls, {}, [](const CallOnGpu& one) { return one.call->begin; });
  return found;
}

std::vector<KernelSeries> series_of(const CallsOnGpus& calls, const Lane& main) {
  std::vector<KernelSeries> all;
  for (const auto& [where, some] : calls) {
    const std::uint64_t clock = main.host.empty() ? main.number + std::uint64_t{1} : hash_bytes(main.host);
    KernelSeries& series = all.emplace_back(KernelSeries{where.second, clock, where.second >> 32U == no_communicator});
    for (const auto& [call, sequence] : some)
      series.kernels.push_back({{call->begin, call->end}, sequence, call->collective == Collective::loose});
  }
  return all;
}

}  // namespace

void number_kernel_meetings(Graph& graph, std::span<const LaneSync> lanes, const LaneTable& table) {
  if (std::ranges::none_of(table.shown(), [&](LaneId lane) { return table[lane].kind == LaneKind::gpu; })) return;
  std::vector<CallsOnGpus> own(graph.rank_count());
  auto by_rank = graph.shares.map([&](std::uint32_t rank) {
    own[rank] = calls_on_gpus(table.ranks()[rank], lanes, table);
    return series_of(own[rank], table[table.lanes_at(rank).front()]);
  });
  std::vector<KernelSeries> all;
  for (std::vector<KernelSeries>& some : by_rank) std::ranges::move(some, std::back_inserter(all));
  const std::uint64_t count = match_kernels(all);
  if (count >= no_number - graph.meetings) throw Error("the input is past the limit of 4 billion collectives.");

  auto series = all.begin();
  for (std::uint32_t rank = 0; rank < own.size(); ++rank) {
    auto next = std::exchange(series, series + std::ssize(by_rank[rank]));
    for (const auto& [where, calls] : own[rank]) {
      for (std::size_t at = 0; at < calls.size(); ++at)
        calls[at].call->meeting = graph.meetings + next->kernels[at].meeting;
      ++next;
    }
  }
  graph.meetings += static_cast<std::uint32_t>(count);
  graph.meetings_by_name = graph.meetings_by_name || std::ranges::any_of(all, &KernelSeries::is_by_name);
}

}  // namespace ranksight
