// Which calls of which lanes depend on each other. Lanes are named by their number, and ranks by their position in
// LaneTable::ranks. Times are on each rank's own clock.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "base/arena.hpp"
#include "base/progress.hpp"
#include "model/ids.hpp"
#include "model/lanes.hpp"
#include "model/recorded.hpp"
#include "model/role.hpp"
#include "team/shares.hpp"

namespace ranksight {

constexpr std::uint32_t no_number = std::numeric_limits<std::uint32_t>::max();

// A call that sends, receives, waits or takes part in a collective.
struct SyncCall {
  Time begin = 0;  // of a poll: of the first of those that led to it
  Time end = 0;
  Time ready = 0;  // from when others may go on: its begin, or the notice of a split-phase barrier
  FunctionId function = FunctionId::idle;
  SiteId site = SiteId::none;
  std::uint32_t meeting = no_number;  // one collective, by a number that all its calls share
  std::uint32_t first_edge = 0;
  float bytes = 0;  // of the messages that it starts or ends
  Collective collective = Collective::none;
  bool contributes = false;  // others in its meeting wait for it
  bool awaits = false;       // it waits for those that contribute
  bool is_tied = false;      // it has a meeting or an edge from another call, so its waiting can be followed

  // No rank can leave such a call before all have entered it.
  bool synchronises() const {
    return awaits && (collective == Collective::barrier || collective == Collective::all_reduce);
  }
};

struct CallRef {
  std::uint32_t lane = no_number;
  std::uint32_t call = no_number;

  bool exists() const { return lane != no_number; }
  auto operator<=>(const CallRef&) const = default;
};

// How a call depends on another. The calls of a collective depend on each other through their meeting instead.
enum class EdgeType : std::uint8_t {
  message,         // it cannot end before the cause has sent
  probe,           // the same, but it leaves the message to a later call
  receive_posted,  // if its message is large, it cannot end before the cause asks for that
  progress,        // its message may not move before the other end is back in MPI, in the cause
  signal,          // it may need the cause to have begun: a neighbour's collective, or the other side of an epoch
  collective,      // it ends the collective that the cause, on its own lane, has started, and waits for that meeting
  turn,            // the cause is the rank's call before it, on another lane, which is all that is known to tie the two
};

struct Edge {
  CallRef cause;
  Time ready = 0;            // the cause's, which another process may hold
  std::uint32_t length = 0;  // of a message's cause, or 4 s if it is longer
  EdgeType type = EdgeType::message;
};

// A thread or a GPU stream.
struct Node {
  std::uint32_t rank = 0;
  std::span<SyncCall> calls{};    // in order
  std::span<Edge> edges{};        // into its calls
  std::vector<Window> flushes{};  // in which the tracer holds it up; rising

  std::span<const Edge> edges_of(std::size_t call) const {
    const std::size_t last = call + 1 < calls.size() ? calls[call + 1].first_edge : edges.size();
    return edges.subspan(calls[call].first_edge, last - calls[call].first_edge);
  }
};

// What a graph is made with, and gone through with.
struct GraphMeans {
  std::shared_ptr<Arena> arena;  // holds the calls and edges
  Progress* progress;
  std::uint64_t memory;  // of the workspace
};

// In a team, each process has the calls and edges of its own ranks alone.
struct Graph : GraphMeans {
  Graph(const LaneTable& table, Shares of_ranks, GraphMeans means);

  Shares shares;  // of the ranks
  std::vector<Node> lanes;
  std::vector<RankPause> untraced;  // of all ranks, also in a team
  std::uint32_t meetings = 0;
  bool meetings_by_name = false;  // some have no communicator
  std::uint64_t matched = 0;      // messages
  std::uint64_t guessed = 0;      // whose receive is not recorded, but can be told from the order of the waits
  std::uint64_t unmatched = 0;

  const SyncCall& operator[](const CallRef& ref) const { return lanes[ref.lane].calls[ref.call]; }
  std::span<const Edge> edges_of(const CallRef& ref) const { return lanes[ref.lane].edges_of(ref.call); }
  std::uint32_t rank_of(const CallRef& ref) const { return lanes[ref.lane].rank; }
  std::uint32_t rank_count() const { return static_cast<std::uint32_t>(shares.count()); }
  Team& team() const { return shares.team(); }
  bool is_own(std::uint32_t lane) const { return shares.is_own(lanes[lane].rank); }
  bool is_empty() const { return meetings == 0 && matched + guessed == 0; }

  // The main thread first.
  std::uint32_t first_lane(std::uint32_t rank) const { return rank_starts_[rank]; }
  std::span<const Node> nodes_of(std::uint32_t rank) const {
    return std::span(lanes).subspan(first_lane(rank), first_lane(rank + 1) - first_lane(rank));
  }

  // Of an own rank, over all its lanes. These do not exist if there is no such call.
  CallRef last_call_of(std::uint32_t rank) const;
  CallRef call_before(const CallRef& ref) const;

  // Calls visit(ref, call) for each call of an own rank, lane by lane.
  template <class Visit>
  void for_each_call_of(std::uint32_t rank, Visit visit) const {
    for (std::uint32_t lane = first_lane(rank); lane < first_lane(rank + 1); ++lane) {
      const std::span<const SyncCall> calls = lanes[lane].calls;
      for (std::uint32_t call = 0; call < calls.size(); ++call) visit(CallRef{lane, call}, calls[call]);
    }
  }

  template <class Visit>
  void for_each_call(Visit visit) const {
    for (const std::uint32_t rank : shares.own()) for_each_call_of(rank, std::ref(visit));
  }

  // Passes over the own ranks in parallel, as those of Shares, with their progress.
  void for_each_rank(const std::function<void(std::uint32_t)>& body) const;

  template <class Make>
  auto map_ranks(Make make) const {
    std::vector<decltype(make(0U))> items(rank_count());
    for_each_rank([&](std::uint32_t rank) { items[rank] = make(rank); });
    shares.pool(items);
    return items;
  }

  // Calls visit(ref, call) for each own collective, in parallel and in any order, but for one of a meeting at a time.
  template <class Visit>
  void for_each_collective(Visit visit) const {
    constexpr std::uint32_t meetings_a_lock = 64;
    struct alignas(64) Lock : std::mutex {};
    std::array<Lock, 64> locks;
    for_each_rank([&](std::uint32_t rank) {
      std::unique_lock<std::mutex> held;
      for_each_call_of(rank, [&](const CallRef& ref, const SyncCall& call) {
        if (call.collective == Collective::none) return;
        if (std::mutex& lock = locks[call.meeting / meetings_a_lock % locks.size()]; held.mutex() != &lock) {
          held = {};
          held = std::unique_lock(lock);
        }
        visit(ref, call);
      });
    });
  }

 private:
  std::vector<std::uint32_t> rank_starts_;  // in `lanes`, and one more for the end
};

}  // namespace ranksight
