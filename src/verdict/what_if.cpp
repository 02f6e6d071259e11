#include "verdict/what_if.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <queue>

namespace ranksight {

Relief relief_from(std::span<const Excess> excesses, const WorkTable& table, const Scope& scope) {
  const std::uint32_t rank = excesses.front().rank;
  if (!scope.graph.shares.is_own(rank)) return {rank, {}};
  std::vector<double> fractions((table.total_column() + 1) * table.bins());
  for (const Excess& excess : excesses) {
    for (std::size_t bin = 0; bin < table.bins(); ++bin) {
      const float work = table.of(rank, excess.column)[bin];
      if (work > 0) fractions[excess.column * table.bins() + bin] += excess.by_bin[bin] / work;
    }
  }
  const std::span<const SyncCall> calls = scope.graph.ranks[rank].calls;
  const Relief relief{rank, scope.graph.arena->allocate<Time>(calls.size() + 1)};
  table.for_each_piece(rank, [&](std::size_t column, std::size_t bin, Time begin, Time end) {
    const double fraction = std::clamp(fractions[column * table.bins() + bin], -1.0, 1.0);
    if (fraction == 0) return;
    const auto next_call =
        static_cast<std::size_t>(std::ranges::upper_bound(calls, begin, {}, &SyncCall::begin) - calls.begin());
    relief.removed[next_call] += std::llround(fraction * static_cast<double>(end - begin));
  });
  std::partial_sum(relief.removed.begin(), relief.removed.end(), relief.removed.begin());
  return relief;
}

// Lets each rank run until it needs a call that has not yet begun. In a team, the processes then tell each other what
// has begun, round after round.
class WhatIf::Play {
 public:
  Play(const WhatIf& what_if, std::span<const Relief> reliefs)
      : scope_(what_if.scope_),
        waits_(what_if.waits_),
        foreign_(what_if.foreign_),
        shifts_(what_if.shifts_),
        ranks_(shifts_.size()) {
    for (const Relief& relief : reliefs) ranks_[relief.rank].reliefs.push_back(relief.removed);
    outcome_.spared_by_rank.resize(ranks_.size());
    outcome_.spared_by_cause.resize(ranks_.size());
    outcome_.spared_by_function.resize(scope_.trace.functions.size());
  }

  void play() {
    runnable_.assign(shares_.own().begin(), shares_.own().end());
    for (std::span<const std::uint32_t> unfinished = shares_.own();;) {
      for (; !runnable_.empty(); runnable_.pop_front()) advance(runnable_.front());
      while (!unfinished.empty() && ranks_[unfinished.front()].call == shifts_[unfinished.front()].size())
        unfinished = unfinished.subspan(1);
      const auto [has_news, stuck] = exchange_news(unfinished.empty() ? no_number : unfinished.front());
      if (stuck == no_number) break;
      if (has_news || !shares_.is_own(stuck)) continue;
      // Calls that were matched wrongly can wait for each other. One of them then goes on as it was recorded.
      ranks_[stuck].then = ranks_[stuck].now = {};
      finish(stuck);
      runnable_.push_back(stuck);
    }
  }

  Outcome outcome() {
    for (const std::uint32_t rank : shares_.own()) {
      if (scope_.coverage.leaves_out(rank)) continue;
      outcome_.spared_by_rank[rank] = -ranks_[rank].gained;
      outcome_.end = std::max(outcome_.end,
                              scope_.end_of(rank) + ranks_[rank].gained - removed_before(rank, shifts_[rank].size()));
    }
    shares_.team().merge_all(outcome_, [](Outcome& ours, const Outcome& theirs) {
      ours.end = std::max(ours.end, theirs.end);
      for (const auto sums : {&Outcome::spared_by_rank, &Outcome::spared_by_cause, &Outcome::spared_by_function})
        std::ranges::transform(ours.*sums, theirs.*sums, (ours.*sums).begin(), std::plus());
    });
    return std::move(outcome_);
  }

 private:
  struct Ready {
    Time time = std::numeric_limits<Time>::min();
    std::uint32_t rank = no_number;

    void cover(const Ready& other) {
      if (other.time > time || (other.time == time && other.rank < rank)) *this = other;
    }
  };

  using Waiter = std::pair<std::uint32_t, std::uint32_t>;  // the call waited for, and the rank that waits

  struct RankState {
    std::vector<std::span<Time>> reliefs;
    std::uint32_t call = 0;
    std::uint32_t begun = 0;  // calls whose shift is known
    std::uint32_t link = 0;
    std::size_t told = 0;  // of its watchers, or of a foreign rank's wanted calls
    Time gained = 0;       // the change in its waiting so far
    Ready then;            // of the links dealt with, as recorded
    Ready now;
    std::priority_queue<Waiter, std::vector<Waiter>, std::greater<>> waiters;
  };

  struct Gathering {
    std::uint32_t arrived = 0;
    std::uint32_t own_arrived = 0;
    Ready last;
    std::vector<std::uint32_t> waiters;
  };

  struct Round {
    bool has_news = false;
    std::uint32_t first_unfinished = no_number;
  };

  struct Begun {
    std::uint32_t rank;
    Time shift;  // of the rank's next call that the hearer wants
  };

  // All of one process's contributors to a meeting have come.
  struct Arrivals {
    std::uint32_t meeting;
    std::uint32_t count;
    Ready last;
  };

  Round exchange_news(std::uint32_t first_unfinished) {
    const Round own{!arrivals_.empty() || !std::ranges::all_of(begun_, &std::vector<Begun>::empty), first_unfinished};
    Round all = own;
    const auto tell = [&](std::size_t to) {
      return encoded(std::tuple(own, std::exchange(begun_[to], {}), arrivals_));
    };
    shares_.team().exchange(tell, [&](std::size_t /*from*/, std::string_view bytes) {
      std::tuple<Round, std::vector<Begun>, std::vector<Arrivals>> news;
      decode(bytes, news);
      const auto& [theirs, calls, meetings] = news;
      all = {all.has_news || theirs.has_news, std::min(all.first_unfinished, theirs.first_unfinished)};
      for (const auto& [rank, shift] : calls) {
        shifts_[rank][ranks_[rank].told] = shift;
        note_begun({rank, foreign_.wanted[rank][ranks_[rank].told++]});
      }
      for (const Arrivals& arrivals : meetings) gather(arrivals);
    });
    arrivals_.clear();
    return all;
  }

  void note_begun(const CallRef& ref) {
    RankState& state = ranks_[ref.rank];
    state.begun = ref.call + 1;
    for (; !state.waiters.empty() && state.waiters.top().first <= ref.call; state.waiters.pop())
      runnable_.push_back(state.waiters.top().second);
  }

  void gather(const Arrivals& arrivals) {
    Gathering& gathering = gatherings_[arrivals.meeting];
    gathering.last.cover(arrivals.last);
    gathering.arrived += arrivals.count;
    if (gathering.arrived < waits_.meeting(arrivals.meeting).contributors) return;
    runnable_.insert(runnable_.end(), gathering.waiters.begin(), gathering.waiters.end());
    gathering.waiters = std::vector<std::uint32_t>();
  }

  Time shift_of(const CallRef& ref) const {
    if (shares_.is_own(ref.rank)) return shifts_[ref.rank][ref.call];
    const std::vector<std::uint32_t>& wanted = foreign_.wanted[ref.rank];
    return shifts_[ref.rank][static_cast<std::size_t>(std::ranges::lower_bound(wanted, ref.call) - wanted.begin())];
  }

  Time removed_before(std::uint32_t rank, std::size_t call) const {
    Time removed = 0;
    for (const std::span<Time> relief : ranks_[rank].reliefs) removed += relief[call];
    return removed;
  }

  void begin(std::uint32_t rank) {
    RankState& state = ranks_[rank];
    const CallRef ref{rank, state.begun};
    // A rank that is left out waited in calls that are not known, so it is taken to hold nobody up.
    const Time shift = shifts_[rank][ref.call] =
        scope_.coverage.leaves_out(rank) ? -scope_.clocks.span() : state.gained - removed_before(rank, ref.call);
    state.link = 0;
    state.then = state.now = {};
    note_begun(ref);
    for (const std::vector<CallWatcher>& watchers = foreign_.watchers[rank];
         state.told < watchers.size() && watchers[state.told].call == ref.call; ++state.told)
      begun_[watchers[state.told].process].push_back({rank, shift});
    const SyncCall& call = scope_.graph[ref];
    if (!call.contributes) return;
    gather({call.meeting, 1, {waits_.ready_time(ref) + shift, rank}});
    Gathering& gathering = gatherings_[call.meeting];
    if (!shares_.team().is_alone() && ++gathering.own_arrived == foreign_.own_contributors[call.meeting])
      arrivals_.push_back({call.meeting, gathering.own_arrived, gathering.last});
  }

  // False if the rank has to wait its turn.
  bool gather_causes(std::uint32_t rank) {
    RankState& state = ranks_[rank];
    const CallRef ref{rank, state.call};
    const Window times = waits_.times_of(ref);
    for (const std::span<const Link> links = scope_.graph.ranks[rank].links_of(ref.call); state.link < links.size();
         ++state.link) {
      const CallRef& cause = links[state.link].cause;
      if (cause.rank == rank || !waits_.binds(links[state.link], times)) continue;
      if (ranks_[cause.rank].begun <= cause.call) {
        ranks_[cause.rank].waiters.emplace(cause.call, rank);
        return false;
      }
      const Time ready = waits_.ready_time(links[state.link]);
      state.then.cover({ready, cause.rank});
      state.now.cover({ready + shift_of(cause), cause.rank});
    }
    const SyncCall& call = scope_.graph[ref];
    if (!call.awaits) return true;
    const Meeting& meeting = waits_.meeting(call.meeting);
    if (meeting.contributors == 0 || meeting.last_ready > times.end) return true;
    Gathering& gathering = gatherings_[call.meeting];
    if (gathering.arrived < meeting.contributors) {
      gathering.waiters.push_back(rank);
      return false;
    }
    state.then.cover({meeting.last_ready, meeting.last.rank});
    state.now.cover(gathering.last);
    return true;
  }

  void finish(std::uint32_t rank) {
    RankState& state = ranks_[rank];
    const CallRef ref{rank, state.call++};
    if (scope_.coverage.leaves_out(rank)) return;
    const Time begin = waits_.times_of(ref).begin;
    const Time new_begin = begin + shifts_[rank][ref.call];
    const Time wait = std::max(state.now.time, new_begin) - new_begin;
    const Time recorded_wait = std::max(state.then.time, begin) - begin;
    state.gained += wait - recorded_wait;
    outcome_.spared_by_function[raw(scope_.graph[ref].function)] += recorded_wait - wait;
    if (recorded_wait > 0) outcome_.spared_by_cause[state.then.rank] += recorded_wait;
    if (wait > 0) outcome_.spared_by_cause[state.now.rank] -= wait;
    if (constexpr std::size_t batch = 4096; ++finished_ % batch == 0)
      scope_.graph.arena->note_use(batch * 4 * sizeof(SyncCall));
  }

  void advance(std::uint32_t rank) {
    for (RankState& state = ranks_[rank]; state.call < shifts_[rank].size(); finish(rank)) {
      if (state.begun == state.call) begin(rank);
      if (!gather_causes(rank)) return;
    }
  }

  const Scope& scope_;
  const WaitStates& waits_;
  const Shares& shares_ = scope_.graph.shares;
  const ForeignCauses& foreign_;
  const std::vector<std::span<Time>>& shifts_;
  std::vector<RankState> ranks_;
  std::vector<Gathering> gatherings_{scope_.graph.meetings};
  std::deque<std::uint32_t> runnable_;
  std::vector<std::vector<Begun>> begun_{shares_.team().size()};  // news, by the process that it is for
  std::vector<Arrivals> arrivals_;                                // and for all
  std::uint64_t finished_ = 0;
  Outcome outcome_;
};

WhatIf::WhatIf(const Scope& scope, const WaitStates& waits) : scope_(scope), waits_(waits), foreign_(scope, waits) {
  for (std::size_t rank = 0; rank < scope.graph.ranks.size(); ++rank) {
    shifts_.push_back(
        scope.graph.arena->allocate<Time>(scope.graph.ranks[rank].calls.size() + foreign_.wanted[rank].size()));
  }
}

Outcome WhatIf::without(std::span<const Relief> reliefs) const {
  Play play(*this, reliefs);
  if (!reliefs.empty()) play.play();
  return play.outcome();
}

}  // namespace ranksight
