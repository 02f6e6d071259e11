#include "graph/clock_fit.hpp"

#include <atomic>
#include <map>
#include <queue>

#include "base/hash_map.hpp"
#include "base/memory_limit.hpp"
#include "base/statistics.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_exit_samples = 512;
constexpr int most_sweeps = 24;

Time corrected(const Corrections& corrections, std::uint32_t rank, Time time) {
  return std::clamp(RankClock(corrections[rank], 0).place(time), -time_limit, time_limit);
}

// When the last rank enters each meeting.
std::vector<Time> last_entries(const Graph& graph, const Corrections& corrections) {
  std::vector<Time> entries(graph.meetings, -time_limit);
  graph.for_each_collective([&](const CallRef& ref, const SyncCall& call) {
    if (call.synchronises())
      entries[call.meeting] = std::max(entries[call.meeting], corrected(corrections, graph.rank_of(ref), call.ready));
  });
  graph.team().merge_each(entries, [](Time& ours, Time theirs) { ours = std::max(ours, theirs); });
  return entries;
}

// By rank: how much too early it leaves a meeting, at worst.
std::vector<Time> early_exits(const Graph& graph, const Corrections& corrections) {
  const std::vector<Time> entries = last_entries(graph, corrections);
  return graph.map_ranks([&](std::uint32_t rank) {
    Time shortfall = 0;
    graph.for_each_call_of(rank, [&](const CallRef& /*ref*/, const SyncCall& call) {
      if (call.synchronises())
        shortfall = std::max(shortfall, entries[call.meeting] - corrected(corrections, rank, call.end));
    });
    return shortfall;
  });
}

bool is_within(const Epoch& epoch, const Graph& graph, const CallRef& ref) {
  const double place = (ref.call + 0.5) / static_cast<double>(graph.lanes[ref.lane].calls.size());
  return place >= epoch.from && place <= epoch.until;
}

// Of the messages from one rank to another.
struct Quickest {
  std::uint32_t sender = 0;
  std::uint32_t send = no_number;  // the shortest call, which stands in for the latency
  Time trip = 2 * time_limit;
};

// By receiver, and then by rising sender.
std::vector<std::vector<Quickest>> quickest_messages(const Graph& graph, const Corrections& corrections,
                                                     const Epoch& epoch) {
  return graph.map_ranks([&](std::uint32_t rank) {
    IntegerMap<Quickest> by_sender;
    graph.for_each_call_of(rank, [&](const CallRef& ref, const SyncCall& call) {
      for (const Edge& edge : graph.edges_of(ref)) {
        const std::uint32_t sender = graph.rank_of(edge.cause);
        if (edge.type != EdgeType::message || sender == rank || !is_within(epoch, graph, ref)) continue;
        Quickest& quickest = by_sender[sender];
        quickest = {sender, std::min(quickest.send, edge.length),
                    std::min(quickest.trip,
                             corrected(corrections, rank, call.end) - corrected(corrections, sender, edge.ready))};
      }
    });
    std::vector<Quickest> all;
    all.reserve(by_sender.size());
    for (const auto& [sender, quickest] : by_sender) all.push_back(quickest);
    std::ranges::sort(all, {}, &Quickest::sender);
    return all;
  });
}

// What two ranks tell of each other's clock.
struct Tie {
  int kind;  // the lower, the better
  double scatter;
  std::uint32_t to;
  std::uint32_t from;
  Time offset;  // to add to `to`, if `from` stays

  auto operator<=>(const Tie&) const = default;
};

struct ExitTie {
  Tie tie;
  bool is_apart;  // the two leave their meetings at times that clearly differ
};

ExitTie tie_of_exits(std::uint32_t rank, std::uint32_t other, const std::vector<Time>& gaps, double usual_length) {
  constexpr std::size_t enough = 3;
  const Time gap = median_of(gaps);
  const double deviation = robust_deviation(gaps);
  const double scatter =
      (gaps.size() < enough ? std::max(deviation, usual_length) : deviation) / std::sqrt(gaps.size());
  return {{gaps.size() < enough ? 2 : 1, scatter, rank, other, gap},
          gaps.size() > enough && std::abs(static_cast<double>(gap)) > 6 * deviation + 2 * usual_length + 2000};
}

class OffsetFitter {
 public:
  OffsetFitter(const Graph& graph, const Corrections& corrections, const Epoch& epoch)
      : graph_(graph), corrections_(corrections), epoch_(epoch), ties_(graph.rank_count()) {}

  OffsetFit run() {
    tie_by_exits();
    follow_ties();
    tie_by_messages();
    follow_ties();
    return std::move(fit_);
  }

  std::vector<std::uint64_t> apart() {
    tie_by_exits();

    return std::move(apart_);
  }

 private:
  // Along the best ties that join the ranks.
  void follow_ties() {
    fit_.offsets.assign(ties_.size(), 0);
    fit_.scatter.assign(ties_.size(), 0);
    roots_.assign(ties_.size(), no_number);
    std::priority_queue<Tie, std::vector<Tie>, std::greater<>> offers;
    std::vector<std::optional<Tie>> best(ties_.size());  // of the offers to each rank
    for (std::uint32_t root = 0; root < ties_.size(); ++root) {
      for (offers.push({0, 0, root, root, 0}); !offers.empty();) {
        const Tie tie = offers.top();
        offers.pop();
        if (roots_[tie.to] != no_number) continue;
        roots_[tie.to] = root;
        fit_.offsets[tie.to] =
            static_cast<Time>(std::clamp<Int128>(Int128{fit_.offsets[tie.from]} + tie.offset, -time_limit, time_limit));
        fit_.scatter[tie.to] = std::hypot(fit_.scatter[tie.from], tie.scatter);
        for (const Tie& next : ties_[tie.to]) {
          if (std::optional<Tie>& known = best[next.to]; !known || next < *known) offers.push(known.emplace(next));
        }
        note_jump();
      }
    }
  }

  void add_tie(const Tie& tie) {
    ties_[tie.from].push_back(tie);
    ties_[tie.to].push_back({tie.kind, tie.scatter, tie.from, tie.to, -tie.offset});
  }

  // Each rank with the lowest rank of the meeting.
  void tie_by_exits() {
    struct Meeting {
      std::uint32_t rank = no_number;
      Time exit = 0;
      Time shortest = time_limit;
    };
    std::vector<Meeting> meetings(graph_.meetings);
    std::vector<std::size_t> counts(graph_.rank_count());
    graph_.for_each_collective([&](const CallRef& ref, const SyncCall& call) {
      if (!call.synchronises()) return;
      const std::uint32_t rank = graph_.rank_of(ref);
      Meeting& meeting = meetings[call.meeting];
      if (rank < meeting.rank) meeting = {rank, corrected(corrections_, rank, call.end), meeting.shortest};
      meeting.shortest = std::min(meeting.shortest, call.end - call.ready);
      ++counts[rank];
    });
    graph_.team().merge_each(meetings, [](Meeting& ours, const Meeting& theirs) {
      const Time shortest = std::min(ours.shortest, theirs.shortest);
      if (theirs.rank < ours.rank) ours = theirs;
      ours.shortest = shortest;
    });
    const auto by_rank = graph_.map_ranks([&](std::uint32_t rank) {
      std::map<std::uint32_t, std::vector<Time>> gaps;
      std::vector<Time> lengths;
      std::size_t until_sample = 0;
      graph_.for_each_call_of(rank, [&](const CallRef& ref, const SyncCall& call) {
        if (!call.synchronises() || until_sample-- > 0) return;
        until_sample = counts[rank] / most_exit_samples;
        if (!is_within(epoch_, graph_, ref)) return;
        const Meeting& meeting = meetings[call.meeting];
        if (meeting.rank != rank) gaps[meeting.rank].push_back(meeting.exit - corrected(corrections_, rank, call.end));
        lengths.push_back(meeting.shortest);
      });
      std::vector<ExitTie> ties;
      ties.reserve(gaps.size());
      for (const auto& [other, values] : gaps)
        ties.push_back(tie_of_exits(rank, other, values, static_cast<double>(median_of(lengths))));
      return ties;
    });
    for (const auto& [tie, is_apart] : by_rank | std::views::join) {
      add_tie(tie);
      if (is_apart) apart_.push_back(pack(tie.to, tie.from));
    }
  }

  // Each pair once. The receivers are taken some at a time, so that the way back is looked up for several at once.
  void tie_by_messages() {
    constexpr std::size_t receivers_at_once = 64;
    const std::vector<std::vector<Quickest>> into = quickest_messages(graph_, corrections_, epoch_);
    std::vector<std::pair<Quickest, std::uint32_t>> pairs;
    for (std::uint32_t receiver = 0; receiver < into.size();) {
      pairs.clear();
      for (const std::size_t end = std::min(receiver + receivers_at_once, into.size()); receiver < end; ++receiver) {
        for (const Quickest& there : into[receiver]) pairs.emplace_back(there, receiver);
      }
      std::ranges::sort(pairs, {}, [](const auto& pair) { return pair.first.sender; });
      for (std::uint32_t latest = no_number; const auto& [there, to] : pairs) {
        tie_pair(to, there, into[there.sender]);
        if (std::exchange(latest, there.sender) != there.sender) note_jump();
      }
    }
  }

  void tie_pair(std::uint32_t receiver, const Quickest& there, std::span<const Quickest> into_sender) {
    const auto back = std::ranges::lower_bound(into_sender, receiver, {}, &Quickest::sender);
    if (back == into_sender.end() || back->sender != receiver) {
      add_tie({3, 0, receiver, there.sender,
               static_cast<Time>(std::clamp<Int128>(Int128{there.send} - there.trip, -time_limit, time_limit))});
    } else if (there.sender < receiver) {
      tie_round_trip(there.sender, receiver, there.trip, back->trip);
    }
  }

  // The truth lies within half the round trip of the middle. That is far if one of the two is always late to receive,
  // so within those bounds the collectives' word is taken.
  void tie_round_trip(std::uint32_t from, std::uint32_t to, Time there, Time back) {
    Time offset = back / 2 - there / 2;
    if (roots_[from] == roots_[to] && -there <= back)
      offset = std::clamp(fit_.offsets[to] - fit_.offsets[from], -there, back);
    add_tie({1, std::abs(static_cast<double>(back) + static_cast<double>(there)) / 2, to, from, offset});
  }

  const Graph& graph_;
  const Corrections& corrections_;
  Epoch epoch_;
  std::vector<std::vector<Tie>> ties_;  // by `from`
  std::vector<std::uint32_t> roots_;    // by rank: the lowest that ties join it to
  OffsetFit fit_;
  std::vector<std::uint64_t> apart_;
};

}  // namespace

OffsetFit fit_offsets(const Graph& graph, const Corrections& corrections, const Epoch& epoch) {
  return OffsetFitter(graph, corrections, epoch).run();
}

std::vector<std::uint64_t> ranks_apart(const Graph& graph, const Corrections& corrections) {
  return OffsetFitter(graph, corrections, {}).apart();
}

std::uint64_t count_impossible(const Graph& graph, const Corrections& corrections) {
  const std::vector<Time> entries = last_entries(graph, corrections);
  std::atomic<std::uint64_t> count = 0;
  graph.for_each_rank([&](std::uint32_t rank) {
    std::uint64_t own = 0;
    graph.for_each_call_of(rank, [&](const CallRef& ref, const SyncCall& call) {
      Time earliest_end = call.synchronises() ? entries[call.meeting] : -time_limit;
      for (const Edge& edge : graph.edges_of(ref)) {
        if (edge.type == EdgeType::message && graph.rank_of(edge.cause) != rank)
          earliest_end = std::max(earliest_end, corrected(corrections, graph.rank_of(edge.cause), edge.ready));
      }
      if (corrected(corrections, rank, call.end) < earliest_end) ++own;
    });
    count += own;
  });
  return graph.team().sum(count.load());
}

bool settle(const Graph& graph, Corrections& corrections) {
  // Offsets move all messages of a pair alike, so the quickest stands for the rest.
  const std::vector<std::vector<Quickest>> into = quickest_messages(graph, corrections, {});
  Corrections tried = corrections;
  const auto shift_of = [&](std::uint32_t rank) { return Int128{tried[rank].offset} - corrections[rank].offset; };
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    const std::vector<Time> early = early_exits(graph, tried);
    bool moved = false;
    for (std::uint32_t rank = 0; rank < tried.size(); ++rank) {
      Int128 shortfall = early[rank];
      for (const Quickest& from : into[rank])
        shortfall = std::max(shortfall, shift_of(from.sender) - shift_of(rank) - from.trip);
      tried[rank].offset = static_cast<Time>(std::min<Int128>(tried[rank].offset + shortfall, time_limit));
      moved = moved || shortfall > 0;
    }
    if (moved) continue;
    corrections = std::move(tried);
    return true;
  }
  return false;
}

}  // namespace ranksight
