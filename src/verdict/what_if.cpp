#include "verdict/what_if.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <queue>

namespace ranksight {

Relief relief_from(std::span<const Excess> excesses, const WorkTable& table, const Scope& scope) {
  const std::uint32_t rank = excesses.front().rank;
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

// Lets each rank run until it needs a call that has not yet begun.
class WhatIf::Play {
 public:
  Play(const WhatIf& what_if, std::span<const Relief> reliefs)
      : scope_(what_if.scope_), waits_(what_if.waits_), shifts_(what_if.shifts_), ranks_(shifts_.size()) {
    for (const Relief& relief : reliefs) ranks_[relief.rank].reliefs.push_back(relief.removed);
    outcome_.spared_by_rank.resize(ranks_.size());
    outcome_.spared_by_cause.resize(ranks_.size());
    outcome_.spared_by_function.resize(scope_.trace.functions.size());
  }

  void play() {
    for (std::uint32_t rank = 0; rank < ranks_.size(); ++rank) runnable_.push_back(rank);
    for (std::uint32_t stuck = 0; stuck < ranks_.size();) {
      for (; !runnable_.empty(); runnable_.pop_front()) advance(runnable_.front());
      // Calls that were matched wrongly can wait for each other. One of them then goes on as it was recorded.
      while (stuck < ranks_.size() && ranks_[stuck].call == shifts_[stuck].size()) ++stuck;
      if (stuck == ranks_.size()) break;
      ranks_[stuck].then = ranks_[stuck].now = {};
      finish(stuck);
      runnable_.push_back(stuck);
    }
  }

  Outcome outcome() {
    for (std::uint32_t rank = 0; rank < ranks_.size(); ++rank) {
      outcome_.spared_by_rank[rank] = -ranks_[rank].gained;
      outcome_.end = std::max(outcome_.end,
                              scope_.end_of(rank) + ranks_[rank].gained - removed_before(rank, shifts_[rank].size()));
    }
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
    Time gained = 0;  // the change in its waiting so far
    Ready then;       // of the links dealt with, as recorded
    Ready now;
    std::priority_queue<Waiter, std::vector<Waiter>, std::greater<>> waiters;
  };

  struct Gathering {
    std::uint32_t arrived = 0;
    Ready last;
    std::vector<std::uint32_t> waiters;
  };

  Time removed_before(std::uint32_t rank, std::size_t call) const {
    Time removed = 0;
    for (const std::span<Time> relief : ranks_[rank].reliefs) removed += relief[call];
    return removed;
  }

  void begin(std::uint32_t rank) {
    RankState& state = ranks_[rank];
    const CallRef ref{rank, state.begun++};
    shifts_[rank][ref.call] = state.gained - removed_before(rank, ref.call);
    state.link = 0;
    state.then = state.now = {};
    for (; !state.waiters.empty() && state.waiters.top().first <= ref.call; state.waiters.pop())
      runnable_.push_back(state.waiters.top().second);
    const SyncCall& call = scope_.graph[ref];
    if (!call.contributes) return;
    Gathering& gathering = gatherings_[call.meeting];
    gathering.last.cover({waits_.ready_time(ref) + shifts_[rank][ref.call], rank});
    if (++gathering.arrived < waits_.meeting(call.meeting).contributors) return;
    runnable_.insert(runnable_.end(), gathering.waiters.begin(), gathering.waiters.end());
    gathering.waiters = std::vector<std::uint32_t>();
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
      state.then.cover({waits_.ready_time(cause), cause.rank});
      state.now.cover({waits_.ready_time(cause) + shifts_[cause.rank][cause.call], cause.rank});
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
  const std::vector<std::span<Time>>& shifts_;
  std::vector<RankState> ranks_;
  std::vector<Gathering> gatherings_{scope_.graph.meetings};
  std::deque<std::uint32_t> runnable_;
  std::uint64_t finished_ = 0;
  Outcome outcome_;
};

WhatIf::WhatIf(const Scope& scope, const WaitStates& waits) : scope_(scope), waits_(waits) {
  for (const RankSync& rank : scope.graph.ranks)
    shifts_.push_back(scope.graph.arena->allocate<Time>(rank.calls.size()));
}

Outcome WhatIf::without(std::span<const Relief> reliefs) const {
  Play play(*this, reliefs);
  if (!reliefs.empty()) play.play();
  return play.outcome();
}

}  // namespace ranksight
