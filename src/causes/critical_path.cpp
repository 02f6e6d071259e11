#include "causes/critical_path.hpp"

#include <algorithm>
#include <map>
#include "base/hash_map.hpp"
#include "base/memory_limit.hpp"

namespace ranksight {
namespace {

// Follows the path back in time. In a team it is handed from one rank's owner to the next.
class Walk {
 public:
  Walk(const Scope& scope, const WaitStates& waits)
      : scope_(scope), waits_(waits), stretches_(scope.graph.rank_count()) {
    for (const Node& node : scope.graph.lanes) unvisited_.push_back(static_cast<std::uint32_t>(node.calls.size()));
    for (std::uint32_t rank = 0; rank < stretches_.size(); ++rank) {
      if (scope.end_of(rank) > scope.end_of(at_.rank)) at_.rank = rank;
    }
    at_.time = scope.end_of(at_.rank);
  }

  // By rank, latest first, in the run's time.
  std::vector<std::vector<Window>> stretches() {
    const Shares& shares = scope_.graph.shares;
    while (at_.rank != no_number) {
      const std::size_t walker = shares.owner(at_.rank);
      for (; at_.rank != no_number && shares.is_own(at_.rank); note_jump()) go_to_next_rank();
      shares.team().broadcast_from(walker, at_);
    }
    shares.pool(stretches_);
    shares.team().merge_all(turns, [](auto& ours, const auto& theirs) {
      for (const auto& [call, time] : theirs) ours[call] += time;
    });
    return std::move(stretches_);
  }

  std::map<std::uint64_t, Time> turns;  // see CriticalPath::in_turns; by the function and site that waits

 private:
  struct Position {
    std::uint32_t rank = 0;
    CallRef call{};  // only the calls before it are left; all are if it does not exist
    Time time = 0;
    Time waited = 0;  // by the rank that the path has come from
    std::uint64_t waiter = 0;
  };

  void add_stretch(Time begin) {
    stretches_[at_.rank].push_back({begin, at_.time});
    const Time length = scope_.judged.clamp(at_.time) - scope_.judged.clamp(begin);
    if (length > 0 && 2 * at_.waited >= length) turns[at_.waiter] += std::min(length, at_.waited);
  }

  // No call is visited twice, so the walk ends also where matching has gone wrong.
  CallRef unvisited_before(CallRef ref) {
    ref.call = unvisited_[ref.lane] = std::min(unvisited_[ref.lane], ref.call);
    return scope_.graph.call_before(ref);
  }

  void go_to_next_rank() {
    const std::uint32_t rank = at_.rank;
    const Graph& graph = scope_.graph;
    for (CallRef ref = at_.call.exists() ? unvisited_before(at_.call) : graph.last_call_of(rank); ref.exists();
         ref = unvisited_before(ref)) {
      if (ref.call >= unvisited_[ref.lane]) continue;
      unvisited_[ref.lane] = ref.call;
      const CallWait wait = waits_.of(ref);
      if (!wait.cause.exists() || graph.rank_of(wait.cause) == rank) continue;
      if (wait.cause_ready > std::min(at_.time, waits_.times_of(ref).end)) continue;
      add_stretch(wait.cause_ready);
      at_ = {graph.rank_of(wait.cause), wait.cause, wait.cause_ready, static_cast<Time>(wait.split.waiting()),
             pack(raw(graph[ref].function), raw(graph[ref].site))};
      return;
    }
    add_stretch(0);
    at_.rank = no_number;
  }

  const Scope& scope_;
  const WaitStates& waits_;
  std::vector<std::vector<Window>> stretches_;
  std::vector<std::uint32_t> unvisited_;  // by lane: its calls before this one
  Position at_;
};

std::map<FunctionId, Time> time_by_function(const Scope& scope, std::uint32_t rank,
                                            const std::vector<Window>& stretches) {
  std::map<FunctionId, Time> times;
  auto next = stretches.rbegin();
  scope.for_each_stretch(
      scope.lanes_of(rank).front(), scope.window, [&](const Step& step, Time local_begin, Time local_end) {
        const Window piece{scope.place(rank, local_begin), scope.place(rank, local_end)};
        while (next != stretches.rend() && next->end <= piece.begin) ++next;
        for (auto stretch = next; stretch != stretches.rend() && stretch->begin < piece.end; ++stretch) {
          if (const Time time = piece.clamp(stretch->end) - piece.clamp(stretch->begin); time > 0)
            times[scope.trace.answering_for(step.context)] += time;
        }
      });
  Time outside = 0;
  for (const Window& stretch : stretches) {
    outside += time_outside(scope.coverage.holes_of(rank),
                            {scope.window.clamp(stretch.begin), scope.window.clamp(stretch.end)});
  }
  for (const auto& [function, time] : times) outside -= time;
  if (outside > 0) times[FunctionId::idle] += outside;
  return times;
}

}  // namespace

CriticalPath critical_path_of(const Scope& scope, const WaitStates& waits) {
  Walk walk(scope, waits);
  const std::vector<std::vector<Window>> stretches = walk.stretches();
  const auto by_rank = scope.map_chosen([&](std::uint32_t rank) {
    return stretches[rank].empty() ? std::map<FunctionId, Time>() : time_by_function(scope, rank, stretches[rank]);
  });
  CriticalPath path;
  for (Time most = 0; const auto& [call, time] : walk.turns) {
    path.in_turns += time;
    if (time <= most) continue;
    most = time;
    path.turns_wait_in =
        scope.name_of(FunctionId{static_cast<std::uint32_t>(call >> 32U)}, SiteId{static_cast<std::uint32_t>(call)});
  }
  for (const std::uint32_t rank : scope.chosen) {
    for (const auto& [function, time] : by_rank[rank]) {
      path.shares.push_back({scope.rank_at(rank), scope.name_of(function), time});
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
