#include "verdict/critical_path.hpp"

#include <algorithm>
#include <map>

namespace ranksight {
namespace {

// By rank, latest first, in the run's time.
std::vector<std::vector<Window>> stretches_on_path(const Scope& scope, const WaitStates& waits) {
  std::vector<std::vector<Window>> stretches(scope.graph.ranks.size());
  std::vector<std::uint32_t> unvisited;  // by rank: its calls before this one
  std::uint32_t rank = 0;
  for (std::uint32_t other = 0; other < stretches.size(); ++other) {
    unvisited.push_back(static_cast<std::uint32_t>(scope.graph.ranks[other].calls.size()));
    if (scope.end_of(other) > scope.end_of(rank)) rank = other;
  }
  Time now = scope.end_of(rank);
  for (std::uint64_t visits = 1; unvisited[rank] > 0; ++visits) {
    // At worst each visit touches a page of its own.
    if (constexpr std::size_t batch = 1024, page = 4096; visits % batch == 0) scope.graph.arena->note_use(batch * page);
    const CallRef ref{rank, --unvisited[rank]};
    const CallRef cause = waits.of(ref).cause;
    if (cause.rank == no_number || cause.rank == rank) continue;
    const Time ready = waits.ready_time(cause);
    if (ready > std::min(now, waits.times_of(ref).end)) continue;
    stretches[rank].push_back({ready, std::exchange(now, ready)});
    rank = cause.rank;
    unvisited[rank] = std::min(unvisited[rank], cause.call);
  }
  stretches[rank].push_back({0, now});
  return stretches;
}

std::map<FunctionId, Time> time_by_function(const Scope& scope, std::uint32_t rank,
                                            const std::vector<Window>& stretches) {
  std::map<FunctionId, Time> times;
  auto next = stretches.rbegin();
  scope.for_each_stretch(scope.lanes_of(rank).front(), [&](const Step& step, Time local_begin, Time local_end) {
    const Window piece{scope.place(rank, local_begin), scope.place(rank, local_end)};
    while (next != stretches.rend() && next->end <= piece.begin) ++next;
    for (auto stretch = next; stretch != stretches.rend() && stretch->begin < piece.end; ++stretch) {
      if (const Time time = piece.clamp(stretch->end) - piece.clamp(stretch->begin); time > 0)
        times[scope.function_of(step.context)] += time;
    }
  });
  Time outside = 0;
  for (const Window& stretch : stretches)
    outside += scope.window.clamp(stretch.end) - scope.window.clamp(stretch.begin);
  for (const auto& [function, time] : times) outside -= time;
  if (outside > 0) times[FunctionId::idle] += outside;
  return times;
}

}  // namespace

CriticalPath critical_path_of(const Scope& scope, const WaitStates& waits) {
  const std::vector<std::vector<Window>> stretches = stretches_on_path(scope, waits);
  std::vector<std::map<FunctionId, Time>> by_rank(scope.chosen.size());
  parallel_for(by_rank.size(), [&](std::size_t at) {
    if (const std::uint32_t rank = scope.chosen[at]; !stretches[rank].empty())
      by_rank[at] = time_by_function(scope, rank, stretches[rank]);
  });
  CriticalPath path;
  for (std::size_t at = 0; at < by_rank.size(); ++at) {
    for (const auto& [function, time] : by_rank[at]) {
      path.shares.push_back({scope.rank_at(scope.chosen[at]), scope.name_of(function), time});
      path.length += time;
    }
  }
  std::ranges::stable_sort(path.shares, std::greater(), &PathShare::time);
  for (std::uint32_t rank = 0; rank < stretches.size(); ++rank) {
    for (const Window& stretch : stretches[rank]) path.stretches.push_back({scope.rank_at(rank), stretch});
  }
  std::ranges::stable_sort(path.stretches, {}, [](const PathStretch& one) { return one.time.begin; });
  return path;
}

}  // namespace ranksight
