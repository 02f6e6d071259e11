#include "graph/matching.hpp"

#include <atomic>
#include <map>
#include <numeric>
#include <tuple>
#include "graph/meetings.hpp"
#include "graph/turns.hpp"

namespace ranksight {
namespace {

// Of all the lanes of one rank.
struct RankEnds {
  std::span<MessageEnd> sends;
  std::span<MessageEnd> receives;
  std::span<const LaneSync> lanes{};
};

RankEnds joined_ends(std::span<const LaneSync> lanes, SpillArena& arena) {
  const auto joined = [&](std::span<MessageEnd> LaneSync::* kind) {
    if (lanes.size() == 1) return lanes.front().*kind;
    std::vector<MessageEnd> all;
    for (const LaneSync& lane : lanes) all.insert(all.end(), (lane.*kind).begin(), (lane.*kind).end());
    return arena.copy(all);
  };
  return {joined(&LaneSync::sends), joined(&LaneSync::receives), lanes};
}

auto channel_of(const MessageEnd& end) { return std::tuple(end.is_signal, end.communicator, end.tag); }

void sort_by_channel(std::span<MessageEnd> ends) {
  const auto key = [](const MessageEnd& end) {
    return std::tuple(end.peer, end.is_signal, end.communicator, end.tag, end.posted);
  };
  if (!std::ranges::is_sorted(ends, {}, key)) std::ranges::stable_sort(ends, {}, key);
}

constexpr Time least_time_away = 20'000;

// When a lane comes back to MPI in this call, if it has been away since its last one.
std::optional<Time> return_to_mpi(const CallRef& ref, const Graph& graph) {
  const Time begin = graph[ref].begin;
  const bool was_away = ref.call > 0 && begin - graph[{ref.lane, ref.call - 1}].end >= least_time_away;
  return was_away ? std::optional(begin) : std::nullopt;
}

void describe_sends(std::span<MessageEnd> sends, const Graph& graph) {
  for (MessageEnd& send : sends) {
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

Edge edge_from(const MessageEnd& send) {
  return {send.ref, send.ready, send.length, send.is_signal ? EdgeType::signal : EdgeType::message};
}

// Most receives are posted a call or two before they complete.
CallRef posting_of(const MessageEnd& receive, const Graph& graph) {
  const std::span<const SyncCall> calls = graph.lanes[receive.ref.lane].calls;
  std::uint32_t first = receive.ref.call;
  for (std::uint32_t stride = 1; first > 0 && calls[first].begin > receive.posted; stride *= 2)
    first -= std::min(first, stride);
  const auto between = calls.subspan(first + 1, receive.ref.call - first);
  const auto before = std::ranges::upper_bound(between, receive.posted, {}, &SyncCall::begin) - between.begin();
  return {receive.ref.lane, first + static_cast<std::uint32_t>(before)};
}

// In shared memory, even a small send may end only when its receiver is back in MPI. Both are then on one clock, and
// the send ends just after the receiver's call begins.
std::optional<CallRef> release_of(Time send_end, const CallRef& posting, const CallRef& receive, const Graph& graph) {
  constexpr Time longest_reaction = 100'000;
  const auto later = graph.lanes[receive.lane].calls.subspan(posting.call + 1, receive.call - posting.call);
  auto call = posting.call + static_cast<std::uint32_t>(
                                 std::ranges::upper_bound(later, send_end, {}, &SyncCall::begin) - later.begin());
  for (; call > posting.call && send_end - graph[{receive.lane, call}].begin <= longest_reaction; --call) {
    if (return_to_mpi({receive.lane, call}, graph)) return CallRef{receive.lane, call};
  }
  return std::nullopt;
}

// All that one rank sends to one other.
struct Bundle {
  std::uint32_t sender;
  std::span<MessageEnd> sends;
};

std::string encoded_bundles(std::span<const Bundle> bundles) {
  std::string bytes;
  ByteWriter out(bytes);
  for (const auto& [sender, sends] : bundles) {
    out.varint(sender);
    out.text({reinterpret_cast<const char*>(sends.data()), sends.size_bytes()});
  }
  return bytes;
}

// `place` is told each bundle's sender and number of sends, and says where they go.
template <class Place>
void decode_bundles(std::string_view bytes, Place place) {
  for (ByteReader in(bytes); !in.at_end();) {
    const auto sender = static_cast<std::uint32_t>(in.varint());
    const std::string_view sends = in.text();
    std::ranges::copy(sends, reinterpret_cast<char*>(place(sender, sends.size() / sizeof(MessageEnd)).data()));
  }
}

class Matcher {
 public:
  Matcher(std::vector<LaneSync> lanes, const Trace& trace, const Shares& shares,
          const std::shared_ptr<SpillArena>& arena)
      : trace_(trace),
        lanes_(std::move(lanes)),
        graph_(trace.lanes, shares, arena),
        ranks_(shares.count()),
        senders_(ranks_.size()),
        arrivals_(ranks_.size()) {
    std::ranges::sort(lanes_, {}, [&](const LaneSync& one) { return trace.lanes[one.lane].number; });
    shares.for_each_own([&](std::size_t rank) {
      const auto own = std::ranges::equal_range(lanes_, trace.lanes.ranks()[rank], {},
                                                [&](const LaneSync& one) { return trace.lanes[one.lane].rank; });
      if (own.empty()) return;
      for (const LaneSync& lane : own) {
        Node& node = graph_.lanes[trace.lanes[lane.lane].number];
        node.calls = lane.calls;
        node.flushes = lane.flushes;
      }
      ranks_[rank] = joined_ends(own, *arena);
      describe_sends(ranks_[rank].sends, graph_);
      sort_by_channel(ranks_[rank].sends);
      sort_by_channel(ranks_[rank].receives);
      arena->note_use(ranks_[rank].sends.size_bytes() + ranks_[rank].receives.size_bytes());
    });
  }

  Graph run() {
    Team& team = graph_.team();
    const std::vector<std::vector<Bundle>> outgoing = bundles_by_process();
    std::vector<std::vector<Bundle>> incoming(team.size());
    incoming[team.index()] = outgoing[team.index()];
    team.exchange(
        [&](std::size_t to) { return encoded_bundles(outgoing[to]); },
        [&](std::size_t from, std::string_view bytes) {
          decode_bundles(bytes, [&](std::uint32_t sender, std::size_t count) {
            return incoming[from].emplace_back(Bundle{sender, graph_.arena->allocate<MessageEnd>(count)}).sends;
          });
        });
    for (const std::vector<Bundle>& bundles : incoming) {
      for (const Bundle& bundle : bundles) senders_[bundle.sends.front().peer].push_back(bundle);
    }
    graph_.shares.for_each_own([this](std::uint32_t rank) { match_arrivals(rank); });
    team.exchange([&](std::size_t to) { return encoded_bundles(incoming[to]); },
                  [&](std::size_t from, std::string_view bytes) {
                    auto next = outgoing[from].begin();
                    decode_bundles(bytes,
                                   [&](std::uint32_t /*sender*/, std::size_t /*count*/) { return next++->sends; });
                  });
    graph_.shares.for_each_own([this](std::uint32_t rank) { write_edges(rank); });
    number_meetings(graph_, lanes_, trace_.lanes);
    gather_untraced();

    std::uint64_t sends = 0;
    for (const RankEnds& rank : ranks_)
      sends += static_cast<std::uint64_t>(std::ranges::count(rank.sends, false, &MessageEnd::is_signal));
    graph_.matched = team.sum(matched_.load());
    graph_.guessed = team.sum(guessed_.load());
    graph_.unmatched = team.sum(sends) - graph_.matched - graph_.guessed;
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
      graph_.arena->give_back(ranks_[rank].sends);
      graph_.arena->give_back(ranks_[rank].receives);
      graph_.arena->give_back(arrivals_[rank]);
    }
    return std::move(graph_);
  }

 private:
  struct EdgeInto {
    CallRef call;
    Edge edge;
  };

  void gather_untraced() {
    for (const LaneSync& lane : lanes_) {
      const std::uint32_t number = trace_.lanes[lane.lane].number;
      if (number != graph_.first_lane(graph_.lanes[number].rank)) continue;
      for (const auto& [begin, end] : lane.untraced)
        graph_.untraced.push_back({trace_.lanes[lane.lane].rank, begin, end});
    }
    graph_.team().join_all(graph_.untraced);
  }

  void tie(MessageEnd& send, const MessageEnd& receive, std::vector<EdgeInto>& found) const {
    found.push_back({receive.ref, edge_from(send)});
    if (send.is_signal) return;
    if (send.back && send.is_large)
      found.push_back({receive.ref, {{send.ref.lane, send.blocked_call}, *send.back, 0, EdgeType::progress}});
    const CallRef posting = posting_of(receive, graph_);
    if (const CallRef before{posting.lane, posting.call - 1};
        posting.call > 0 && trace_.functions[graph_[before].function].role.messages.probes)
      found.push_back({before, {send.ref, send.ready, 0, EdgeType::probe}});
    send.receive_posted = posting;
    send.ready = graph_[posting].ready;
    std::optional<CallRef> release;
    if (send.is_large && posting != receive.ref) release = receive.ref;
    if (!send.is_large && send.back) release = release_of(*send.back, posting, receive.ref, graph_);
    send.back = release ? return_to_mpi(*release, graph_) : std::nullopt;
    if (send.back) send.receive_ended = release->call;
  }

  // By the receiver's owner, then by sender.
  std::vector<std::vector<Bundle>> bundles_by_process() const {
    std::vector<std::vector<Bundle>> bundles(graph_.team().size());
    for (const std::uint32_t rank : graph_.shares.own()) {
      for (std::span<MessageEnd> rest = ranks_[rank].sends; !rest.empty() && rest.front().peer < ranks_.size();) {
        const std::span<MessageEnd> to_one(std::ranges::equal_range(rest, rest.front().peer, {}, &MessageEnd::peer));
        bundles[graph_.shares.owner(to_one.front().peer)].push_back({rank, to_one});
        rest = rest.subspan(to_one.size());
      }
      graph_.arena->note_use(ranks_[rank].sends.size_bytes());
    }
    return bundles;
  }

  // Returns the sends that are left over.
  std::vector<const MessageEnd*> match_pair(std::uint32_t sender, std::span<MessageEnd> sends, const RankEnds& receiver,
                                            std::vector<EdgeInto>& found) {
    std::vector<const MessageEnd*> left_over;
    const auto receives = std::ranges::equal_range(receiver.receives, sender, {}, &MessageEnd::peer);
    auto receive = receives.begin();
    std::uint64_t matched = 0;
    for (MessageEnd& send : sends) {
      while (receive != receives.end() && channel_of(*receive) < channel_of(send)) ++receive;
      if (receive != receives.end() && channel_of(*receive) == channel_of(send)) {
        tie(send, *receive++, found);
        matched += send.is_signal ? 0 : 1;
      } else if (!send.is_signal) {
        left_over.push_back(&send);
      }
    }
    matched_ += matched;
    return left_over;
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
  void guess_pair(std::vector<const MessageEnd*> sends, std::span<const CallRef> waits, std::vector<EdgeInto>& found) {
    if (waits.empty() ||
        (sends.size() % waits.size() != 0 && (waits.size() % sends.size() != 0 || waits.size() > 16 * sends.size())))
      return;
    std::ranges::stable_sort(sends, {}, &MessageEnd::ref);
    for (std::size_t at = 0; at < sends.size(); ++at)
      found.push_back({waits[((at + 1) * waits.size() - 1) / sends.size()], edge_from(*sends[at])});
    guessed_ += sends.size();
  }

  void match_arrivals(std::uint32_t rank) {
    std::vector<EdgeInto> found;
    std::optional<std::vector<CallRef>> waits;
    for (const auto& [sender, sends] : senders_[rank]) {
      std::vector<const MessageEnd*> left_over = match_pair(sender, sends, ranks_[rank], found);
      if (left_over.empty() || trace_.recorded) continue;  // our recorder leaves out no receive of a call that it has
      if (!waits) waits = blind_waits(rank);
      guess_pair(std::move(left_over), *waits, found);
    }
    arrivals_[rank] = graph_.arena->copy(found);
    graph_.arena->note_use(4 * ranks_[rank].receives.size_bytes());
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
  static void hold_up_sender(const MessageEnd& send, const Into& into) {
    if (send.blocked_call == no_number || !send.receive_posted.exists()) return;
    const CallRef blocked{send.ref.lane, send.blocked_call};
    into(blocked, {send.receive_posted, send.ready, 0, EdgeType::receive_posted});
    if (send.back) into(blocked, {{send.receive_posted.lane, send.receive_ended}, *send.back, 0, EdgeType::progress});
  }

  void write_edges(std::uint32_t rank) {
    const std::vector<EdgeInto> turns = turns_of(rank);
    const auto for_each_edge = [&](auto visit) {
      const auto into = [&](const CallRef& ref, const Edge& edge) {
        visit(graph_.lanes[ref.lane], graph_.lanes[ref.lane].calls[ref.call], edge);
      };
      for (const auto& [call, edge] : arrivals_[rank]) into(call, edge);
      for (const MessageEnd& send : ranks_[rank].sends) hold_up_sender(send, into);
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
    for (const Node& node : graph_.nodes_of(rank)) graph_.arena->note_use(2 * node.calls.size_bytes());
  }

  const Trace& trace_;
  std::vector<LaneSync> lanes_;
  Graph graph_;
  std::vector<RankEnds> ranks_;
  std::vector<std::vector<Bundle>> senders_;  // by receiver
  std::vector<std::span<EdgeInto>> arrivals_;
  std::atomic<std::uint64_t> matched_ = 0;
  std::atomic<std::uint64_t> guessed_ = 0;
};

}  // namespace

Graph match(std::vector<LaneSync> lanes, const Trace& trace, const Shares& ranks,
            const std::shared_ptr<SpillArena>& arena) {
  return Matcher(std::move(lanes), trace, ranks, arena).run();
}

}  // namespace ranksight
