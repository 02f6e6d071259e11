#include "graph/matching.hpp"

#include <atomic>
#include <tuple>

#include "base/memory_limit.hpp"
#include "base/search_near.hpp"
#include "graph/bundles.hpp"
#include "graph/channels.hpp"
#include "graph/meetings.hpp"
#include "graph/turns.hpp"

namespace ranksight {
namespace {

// Of all the lanes of one rank.
struct RankEnds {
  std::span<SendEnd> sends;
  std::span<MessageEnd> receives;
  std::span<const LaneSync> lanes{};
};

template <class End>
std::span<End> joined_ends(std::span<const LaneSync> lanes, std::span<End> LaneSync::* kind, Arena& arena) {
  if (lanes.size() == 1) return lanes.front().*kind;
  std::size_t count = 0;
  for (const LaneSync& lane : lanes) count += (lane.*kind).size();
  const std::span<End> all = arena.allocate<End>(count);
  for (auto next = all.begin(); const LaneSync& lane : lanes) next = std::ranges::copy(lane.*kind, next).out;
  return all;
}

constexpr Time least_time_away = 20'000;

// When a lane comes back to MPI in this call. Never, unless it has been away since its last one.
Time return_to_mpi(const CallRef& ref, const Graph& graph) {
  const Time begin = graph[ref].begin;
  const bool was_away = ref.call > 0 && begin - graph[{ref.lane, ref.call - 1}].end >= least_time_away;
  return was_away ? begin : SendEnd::never;
}

void describe_sends(std::span<SendEnd> sends, const Graph& graph) {
  for (SendEnd& send : sends) {
    const SyncCall& call = graph[send.ref];
    send.ready = call.ready;
    if (const CallRef blocked{send.ref.lane, send.blocked_call}; blocked.call != no_number) {
      if (send.is_large && blocked != send.ref) send.back = return_to_mpi(blocked, graph);
      if (!send.is_large && graph[blocked].end - graph[blocked].begin >= least_time_away)
        send.back = graph[blocked].end;
    }
    send.length = static_cast<std::uint32_t>(std::clamp<Time>(call.end - call.begin, 0, 4'000'000'000));
  }
}

Edge edge_from(const SendEnd& send) {
  return {send.ref, send.ready, send.length, send.is_signal ? EdgeType::signal : EdgeType::message};
}

// Most receives are posted a call or two before they complete.
CallRef posting_of(const MessageEnd& receive, const Graph& graph) {
  const std::span<const SyncCall> calls = graph.lanes[receive.ref.lane].calls.subspan(1, receive.ref.call);
  const auto has_begun = [&](const SyncCall& call) { return call.begin <= receive.posted; };
  return {receive.ref.lane, static_cast<std::uint32_t>(count_before_near(calls, calls.size(), has_begun))};
}

// In shared memory, even a small send may end only when its receiver is back in MPI. Both are then on one clock, and
// the send ends just after the receiver's call begins.
std::optional<CallRef> release_of(Time send_end, const CallRef& posting, const CallRef& receive, const Graph& graph) {
  constexpr Time longest_reaction = 100'000;
  const auto later = graph.lanes[receive.lane].calls.subspan(posting.call + 1, receive.call - posting.call);
  auto call = posting.call + static_cast<std::uint32_t>(
                                 std::ranges::upper_bound(later, send_end, {}, &SyncCall::begin) - later.begin());
  for (; call > posting.call && send_end - graph[{receive.lane, call}].begin <= longest_reaction; --call) {
    if (return_to_mpi({receive.lane, call}, graph) != SendEnd::never) return CallRef{receive.lane, call};
  }
  return std::nullopt;
}

class Matcher {
 public:
  Matcher(std::vector<LaneSync> lanes, const Trace& trace, const Shares& shares, const SyncRoom& room)
      : trace_(trace),
        lanes_(std::move(lanes)),
        graph_(trace.lanes, shares, room.means),
        ends_arena_(*room.ends),
        ranks_(shares.count()),
        arrivals_(ranks_.size()) {
    std::ranges::sort(lanes_, {}, [&](const LaneSync& one) { return trace.lanes[one.lane].number; });
  }

  Graph run() {
    MeetingNumbers meetings(graph_, trace_.lanes);
    graph_.for_each_rank([&](std::uint32_t rank) {
      take_lanes(rank);
      meetings.count(rank);
    });
    meetings.allot();
    match_messages();
    graph_.for_each_rank([&](std::uint32_t rank) {
      write_edges(rank);
      meetings.number(rank);
    });
    meetings.finish(lanes_);
    gather_untraced();

    Team& team = graph_.team();
    graph_.matched = team.sum(matched_.load());
    graph_.guessed = team.sum(guessed_.load());
    graph_.unmatched = team.sum(sent_.load()) - graph_.matched - graph_.guessed;
    return std::move(graph_);
  }

 private:
  struct EdgeInto {
    CallRef call;
    Edge edge;
  };

  // Of one rank, while its senders are gone through.
  struct Arriving {
    std::vector<EdgeInto> found;
    std::optional<std::vector<CallRef>> blind_waits;
  };

  void take_lanes(std::uint32_t rank) {
    const auto own = std::ranges::equal_range(lanes_, trace_.lanes.ranks()[rank], {},
                                              [&](const LaneSync& one) { return trace_.lanes[one.lane].rank; });
    if (own.empty()) return;
    for (const LaneSync& lane : own) {
      Node& node = graph_.lanes[trace_.lanes[lane.lane].number];
      node.calls = lane.calls;
      node.flushes = lane.flushes;
    }
    RankEnds& ends = ranks_[rank];
    ends = {joined_ends(own, &LaneSync::sends, ends_arena_), joined_ends(own, &LaneSync::receives, ends_arena_), own};
    describe_sends(ends.sends, graph_);
    sort_by_channel(ends.sends);
    sort_by_channel(ends.receives);
    sent_ += static_cast<std::uint64_t>(std::ranges::count(ends.sends, false, &SendEnd::is_signal));
  }

  void match_messages() {
    Post post(graph_.shares, ends_arena_);
    for (const std::uint32_t rank : graph_.shares.own()) post.send(rank, ranks_[rank].sends);
    const std::vector<Delivery> deliveries =
        post.deliver([this](std::uint32_t rank) { return ranks_[rank].receives.size(); });
    graph_.progress->start(deliveries.size());
    parallel_for(deliveries.size(), [&](std::size_t at) {
      match_arrivals(deliveries[at]);
      graph_.progress->advance(1);
    });
    post.return_to_senders();
  }

  void gather_untraced() {
    for (const LaneSync& lane : lanes_) {
      const std::uint32_t number = trace_.lanes[lane.lane].number;
      if (number != graph_.first_lane(graph_.lanes[number].rank)) continue;
      for (const auto& [begin, end] : lane.untraced)
        graph_.untraced.push_back({trace_.lanes[lane.lane].rank, begin, end});
    }
    graph_.team().join_all(graph_.untraced);
  }

  void tie(SendEnd& send, const MessageEnd& receive, std::vector<EdgeInto>& found) const {
    found.push_back({receive.ref, edge_from(send)});
    if (send.is_signal) return;
    if (send.back != SendEnd::never && send.is_large)
      found.push_back({receive.ref, {{send.ref.lane, send.blocked_call}, send.back, 0, EdgeType::progress}});
    const CallRef posting = posting_of(receive, graph_);
    if (const CallRef before{posting.lane, posting.call - 1};
        posting.call > 0 && trace_.functions[graph_[before].function].role.messages.probes)
      found.push_back({before, {send.ref, send.ready, 0, EdgeType::probe}});
    send.receive_posted = posting;
    send.ready = graph_[posting].ready;
    std::optional<CallRef> release;
    if (send.is_large && posting != receive.ref) release = receive.ref;
    if (!send.is_large && send.back != SendEnd::never) release = release_of(send.back, posting, receive.ref, graph_);
    send.back = release ? return_to_mpi(*release, graph_) : SendEnd::never;
    if (release && send.back != SendEnd::never) send.receive_ended = release->call;
  }

  // Returns how many are matched.
  std::uint64_t match_pair(std::uint32_t sender, std::span<SendEnd> sends, Arriving& arriving) {
    std::vector<const SendEnd*> left_over;
    const std::uint32_t receiver = sends.front().peer;
    const auto receives = std::ranges::equal_range(ranks_[receiver].receives, sender, {}, &MessageEnd::peer);
    auto receive = receives.begin();
    std::uint64_t matched = 0;
    for (SendEnd& send : sends) {
      while (receive != receives.end() && channel_of(*receive) < channel_of(send)) ++receive;
      if (receive != receives.end() && channel_of(*receive) == channel_of(send)) {
        tie(send, *receive++, arriving.found);
        matched += send.is_signal ? 0 : 1;
      } else if (!send.is_signal) {
        left_over.push_back(&send);
      }
    }
    if (left_over.empty() || trace_.recorded)
      return matched;  // our recorder leaves out no receive of a call that it has
    if (!arriving.blind_waits) arriving.blind_waits = blind_waits(receiver);
    guess_pair(std::move(left_over), *arriving.blind_waits, arriving.found);
    return matched;
  }

  // The calls that block for messages, but record none.
  std::vector<CallRef> blind_waits(std::uint32_t rank) const {
    std::vector<CallRef> receiving;
    for (const MessageEnd& receive : ranks_[rank].receives) receiving.push_back(receive.ref);
    std::ranges::sort(receiving);
    std::vector<CallRef> waits;
    for_each_in_turn(graph_, rank, [&](const CallRef& ref, const SyncCall& call) {
      if (trace_.functions[call.function].role.messages.completes_receives &&
          !std::ranges::binary_search(receiving, ref))
        waits.push_back(ref);
    });
    return waits;
  }

  // Only where the sends of a pair and the receiver's waits keep step: the one is a multiple of the other.
  void guess_pair(std::vector<const SendEnd*> sends, std::span<const CallRef> waits, std::vector<EdgeInto>& found) {
    if (waits.empty() ||
        (sends.size() % waits.size() != 0 && (waits.size() % sends.size() != 0 || waits.size() > 16 * sends.size())))
      return;
    std::ranges::stable_sort(sends, {}, &MessageEnd::ref);
    for (std::size_t at = 0; at < sends.size(); ++at)
      found.push_back({waits[((at + 1) * waits.size() - 1) / sends.size()], edge_from(*sends[at])});
    guessed_ += sends.size();
  }

  void match_arrivals(const Delivery& delivery) {
    std::vector<Arriving> receivers(delivery.end - delivery.first);
    for (std::uint32_t rank = delivery.first; rank < delivery.end; ++rank)
      receivers[rank - delivery.first].found.reserve(ranks_[rank].receives.size());
    std::uint64_t matched = 0;
    for (const auto& [sender, sends] : delivery.bundles) {
      for (std::span<SendEnd> rest = sends; !rest.empty();) {
        const std::uint32_t receiver = rest.front().peer;
        matched += match_pair(sender, take_sends_below(receiver + 1, rest), receivers[receiver - delivery.first]);
      }
      note_jump();
    }
    matched_ += matched;
    for (std::uint32_t rank = delivery.first; rank < delivery.end; ++rank)
      arrivals_[rank] = ends_arena_.copy(receivers[rank - delivery.first].found);
  }

  std::vector<EdgeInto> turns_of(std::uint32_t rank) const {
    std::vector<EdgeInto> turns;
    if (graph_.nodes_of(rank).size() == 1) return turns;
    CallRef before;
    for_each_in_turn(graph_, rank, [&](const CallRef& ref, const SyncCall& /*call*/) {
      if (before.exists() && before.lane != ref.lane)
        turns.push_back({ref, {before, graph_[before].ready, 0, EdgeType::turn}});
      before = ref;
    });
    return turns;
  }

  template <class Into>
  static void hold_up_sender(const SendEnd& send, const Into& into) {
    if (send.blocked_call == no_number || !send.receive_posted.exists()) return;
    const CallRef blocked{send.ref.lane, send.blocked_call};
    into(blocked, {send.receive_posted, send.ready, 0, EdgeType::receive_posted});
    if (send.back != SendEnd::never)
      into(blocked, {{send.receive_posted.lane, send.receive_ended}, send.back, 0, EdgeType::progress});
  }

  void write_edges(std::uint32_t rank) {
    const std::vector<EdgeInto> turns = turns_of(rank);
    const auto for_each_edge = [&](auto visit) {
      const auto into = [&](const CallRef& ref, const Edge& edge) {
        visit(graph_.lanes[ref.lane], graph_.lanes[ref.lane].calls[ref.call], edge);
      };
      for (const auto& [call, edge] : arrivals_[rank]) into(call, edge);
      for (const SendEnd& send : ranks_[rank].sends) hold_up_sender(send, into);
      for (const LaneSync& lane : ranks_[rank].lanes) {
        const std::uint32_t number = trace_.lanes[lane.lane].number;
        for (const auto& [start, call, awaits] : lane.collective_ends) {
          if (awaits) into({number, call}, {{number, start}, 0, 0, EdgeType::collective});
        }
      }
      for (const auto& [call, edge] : turns) into(call, edge);
    };
    // A counting sort by call, which leaves each call's count as the place of its first edge.
    for_each_edge([](Node& /*node*/, SyncCall& call, const Edge& /*edge*/) { ++call.first_edge; });
    for (std::uint32_t lane = graph_.first_lane(rank); lane < graph_.first_lane(rank + 1); ++lane) {
      Node& node = graph_.lanes[lane];
      std::uint32_t count = 0;
      for (SyncCall& call : node.calls) {
        call.first_edge = count += call.first_edge;
        call.is_tied = call.collective != Collective::none;
      }
      node.edges = graph_.arena->allocate<Edge>(count);
    }
    for_each_edge([](Node& node, SyncCall& call, const Edge& edge) {
      node.edges[--call.first_edge] = edge;
      call.is_tied = call.is_tied || edge.type != EdgeType::turn;
    });
  }

  const Trace& trace_;
  std::vector<LaneSync> lanes_;
  Graph graph_;
  Arena& ends_arena_;
  std::vector<RankEnds> ranks_;
  std::vector<std::span<EdgeInto>> arrivals_;
  std::atomic<std::uint64_t> sent_ = 0;
  std::atomic<std::uint64_t> matched_ = 0;
  std::atomic<std::uint64_t> guessed_ = 0;
};

}  // namespace

Graph match(std::vector<LaneSync> lanes, const Trace& trace, const Shares& ranks, const SyncRoom& room) {
  return Matcher(std::move(lanes), trace, ranks, room).run();
}

}  // namespace ranksight
