#include "graph/matching.hpp"

#include <atomic>
#include <map>
#include <numeric>
#include <tuple>

#include "base/error.hpp"

namespace ranksight {
namespace {

// The lanes of one rank as one, with their calls by begin.
LaneSync joined_lanes(std::span<const LaneSync> lanes, SpillArena& arena) {
  if (lanes.size() == 1) return lanes.front();
  std::vector<SyncCall> calls;
  for (const LaneSync& lane : lanes) calls.insert(calls.end(), lane.calls.begin(), lane.calls.end());
  std::vector<std::uint32_t> order(calls.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t call) { return calls[call].begin; });
  std::vector<std::uint32_t> moved_to(calls.size());
  const std::span<SyncCall> sorted = arena.allocate<SyncCall>(calls.size());
  for (std::uint32_t at = 0; at < order.size(); ++at) sorted[moved_to[order[at]] = at] = calls[order[at]];

  const auto ends = [&](std::span<MessageEnd> LaneSync::* kind) {
    std::vector<MessageEnd> all;
    std::size_t first_call = 0;
    for (const LaneSync& lane : lanes) {
      for (MessageEnd end : lane.*kind) {
        end.call = moved_to[first_call + end.call];
        if (end.blocked_call != no_number) end.blocked_call = moved_to[first_call + end.blocked_call];
        all.push_back(end);
      }
      first_call += lane.calls.size();
    }
    return arena.copy(all);
  };
  return {{}, sorted, ends(&LaneSync::sends), ends(&LaneSync::receives)};
}

auto channel_of(const MessageEnd& end) { return std::pair(end.communicator, end.tag); }

void sort_by_channel(std::span<MessageEnd> ends) {
  const auto key = [](const MessageEnd& end) { return std::tuple(end.peer, end.communicator, end.tag, end.posted); };
  if (!std::ranges::is_sorted(ends, {}, key)) std::ranges::stable_sort(ends, {}, key);
}

void describe_sends(const LaneSync& rank) {
  for (MessageEnd& send : rank.sends) {
    const SyncCall& call = rank.calls[send.call];
    send.ready = call.ready;
    send.length = static_cast<std::uint32_t>(std::clamp<Time>(call.end - call.begin, 0, 4'000'000'000));
  }
}

Link link_to(std::uint32_t sender, const MessageEnd& send) { return {{sender, send.call}, send.ready, send.length}; }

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
      : trace_(trace), ranks_(trace.lanes.ranks().size()), senders_(ranks_.size()), arrivals_(ranks_.size()) {
    graph_.shares = shares;
    graph_.arena = arena;
    graph_.ranks.resize(ranks_.size());
    std::ranges::sort(lanes, {}, [&](const LaneSync& one) { return trace.lanes[one.lane].number; });
    shares.for_each_own([&](std::size_t rank) {
      const auto own = std::ranges::equal_range(lanes, trace.lanes.ranks()[rank], {},
                                                [&](const LaneSync& one) { return trace.lanes[one.lane].rank; });
      if (own.empty()) return;
      ranks_[rank] = joined_lanes(own, *arena);
      describe_sends(ranks_[rank]);
      sort_by_channel(ranks_[rank].sends);
      sort_by_channel(ranks_[rank].receives);
      arena->note_use(ranks_[rank].sends.size_bytes() + ranks_[rank].receives.size_bytes());
    });
  }

  SyncGraph run() {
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
    graph_.shares.for_each_own([this](std::size_t rank) { match_arrivals(rank); });
    team.exchange([&](std::size_t to) { return encoded_bundles(incoming[to]); },
                  [&](std::size_t from, std::string_view bytes) {
                    auto next = outgoing[from].begin();
                    decode_bundles(bytes,
                                   [&](std::uint32_t /*sender*/, std::size_t /*count*/) { return next++->sends; });
                  });
    graph_.shares.for_each_own([this](std::size_t rank) { write_links(rank); });
    number_meetings();

    std::uint64_t sends = 0;
    for (const LaneSync& rank : ranks_) sends += rank.sends.size();
    graph_.matched = team.sum(matched_.load());
    graph_.guessed = team.sum(guessed_.load());
    graph_.unmatched = team.sum(sends) - graph_.matched - graph_.guessed;
    return std::move(graph_);
  }

 private:
  struct CallLink {
    std::uint32_t call;
    Link link;
  };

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
  std::vector<const MessageEnd*> match_pair(std::uint32_t sender, std::span<MessageEnd> sends, const LaneSync& receiver,
                                            std::vector<CallLink>& found) {
    std::vector<const MessageEnd*> left_over;
    const auto receives = std::ranges::equal_range(receiver.receives, sender, {}, &MessageEnd::peer);
    auto receive = receives.begin();
    for (MessageEnd& send : sends) {
      while (receive != receives.end() && channel_of(*receive) < channel_of(send)) ++receive;
      if (receive == receives.end() || channel_of(*receive) != channel_of(send)) {
        left_over.push_back(&send);
        continue;
      }
      found.push_back({receive->call, link_to(sender, send)});
      // Most receives are posted a call or two before they complete.
      std::uint32_t posting = receive->call;
      for (std::uint32_t stride = 1; posting > 0 && receiver.calls[posting].begin > receive->posted; stride *= 2)
        posting -= std::min(posting, stride);
      const auto between = receiver.calls.subspan(posting + 1, receive->call - posting);
      send.receive_posted =
          posting + static_cast<std::uint32_t>(
                        std::ranges::upper_bound(between, receive->posted, {}, &SyncCall::begin) - between.begin());
      send.ready = receiver.calls[send.receive_posted].ready;
      ++receive;
    }
    matched_ += sends.size() - left_over.size();
    return left_over;
  }

  // The calls that block for messages, but record none.
  std::vector<std::uint32_t> blind_waits(const LaneSync& rank) const {
    std::vector<bool> has_receive(rank.calls.size());
    for (const MessageEnd& receive : rank.receives) has_receive[receive.call] = true;
    IntegerMap<bool> completes;
    std::vector<std::uint32_t> waits;
    for (std::uint32_t call = 0; call < rank.calls.size(); ++call) {
      const FunctionId function = rank.calls[call].function;
      if (!completes.contains(raw(function)))
        completes[raw(function)] = CallTraits::of(trace_.functions[function].name).completes_receives;
      if (!has_receive[call] && completes[raw(function)]) waits.push_back(call);
    }
    return waits;
  }

  // Only where the sends of a pair and the receiver's waits keep step: the one is a multiple of the other.
  void guess_pair(std::uint32_t sender, std::vector<const MessageEnd*> sends, std::span<const std::uint32_t> waits,
                  std::vector<CallLink>& found) {
    if (waits.empty() ||
        (sends.size() % waits.size() != 0 && (waits.size() % sends.size() != 0 || waits.size() > 16 * sends.size())))
      return;
    std::ranges::stable_sort(sends, {}, &MessageEnd::call);
    for (std::size_t at = 0; at < sends.size(); ++at)
      found.push_back({waits[((at + 1) * waits.size() - 1) / sends.size()], link_to(sender, *sends[at])});
    guessed_ += sends.size();
  }

  void match_arrivals(std::size_t rank) {
    std::vector<CallLink> found;
    std::optional<std::vector<std::uint32_t>> waits;
    for (const auto& [sender, sends] : senders_[rank]) {
      std::vector<const MessageEnd*> left_over = match_pair(sender, sends, ranks_[rank], found);
      if (left_over.empty() || trace_.recorded) continue;  // our recorder leaves out no receive of a call that it has
      if (!waits) waits = blind_waits(ranks_[rank]);
      guess_pair(sender, std::move(left_over), *waits, found);
    }
    arrivals_[rank] = graph_.arena->copy(found);
    graph_.arena->note_use(4 * ranks_[rank].receives.size_bytes());
  }

  void write_links(std::size_t rank) {
    const LaneSync& own = ranks_[rank];
    const auto for_each_link = [&](auto visit) {
      for (const CallLink& arrival : arrivals_[rank]) visit(arrival.call, arrival.link);
      for (const MessageEnd& send : own.sends) {
        if (send.blocked_call != no_number && send.receive_posted != no_number)
          visit(send.blocked_call, Link{{send.peer, send.receive_posted}, send.ready, 0, false});
      }
    };
    // A counting sort by call, which leaves each call's count as the place of its first link.
    for_each_link([&](std::uint32_t call, const Link& /*link*/) { ++own.calls[call].first_link; });
    std::uint32_t count = 0;
    for (SyncCall& call : own.calls) call.first_link = count += call.first_link;
    const std::span<Link> links = graph_.arena->allocate<Link>(count);
    for_each_link([&](std::uint32_t call, const Link& link) { links[--own.calls[call].first_link] = link; });
    graph_.ranks[rank] = {own.calls, links};
    graph_.arena->note_use(2 * own.calls.size_bytes());
  }

  // Calls visit(call, series, nth) for each collective.
  template <class Visit>
  void for_each_collective(Visit visit) {
    for (const LaneSync& rank : ranks_) {
      IntegerMap<std::uint32_t> seen;
      for (SyncCall& call : rank.calls) {
        if (call.collective == Collective::none) continue;
        const std::uint64_t series = pack(call.meeting, call.meeting == no_communicator ? raw(call.function) : 0);
        visit(call, series, seen[series]++);
      }
      graph_.arena->note_use(rank.calls.size_bytes());
    }
  }

  void number_meetings() {
    IntegerMap<std::uint32_t> lengths;  // by series
    for_each_collective([&](const SyncCall& /*call*/, std::uint64_t series, std::uint32_t nth) {
      lengths[series] = std::max(lengths[series], nth + 1);
    });
    std::map<std::uint64_t, std::uint32_t> all(lengths.begin(), lengths.end());
    graph_.team().merge_all(all, [](auto& ours, const auto& theirs) {
      for (const auto& [series, length] : theirs) ours[series] = std::max(ours[series], length);
    });
    IntegerMap<std::uint32_t> firsts;
    for (const auto& [series, length] : all) {
      if (length >= no_number - graph_.meetings) throw Error("the input is past the limit of 4 billion collectives.");
      firsts[series] = std::exchange(graph_.meetings, graph_.meetings + length);
      graph_.meetings_by_name = graph_.meetings_by_name || series >> 32U == no_communicator;
    }
    for_each_collective(
        [&](SyncCall& call, std::uint64_t series, std::uint32_t nth) { call.meeting = firsts[series] + nth; });
  }

  const Trace& trace_;
  SyncGraph graph_;
  std::vector<LaneSync> ranks_;
  std::vector<std::vector<Bundle>> senders_;  // by receiver
  std::vector<std::span<CallLink>> arrivals_;
  std::atomic<std::uint64_t> matched_ = 0;
  std::atomic<std::uint64_t> guessed_ = 0;
};

}  // namespace

SyncGraph match(std::vector<LaneSync> lanes, const Trace& trace, const Shares& ranks,
                const std::shared_ptr<SpillArena>& arena) {
  return Matcher(std::move(lanes), trace, ranks, arena).run();
}

}  // namespace ranksight
