#include "causes/replay.hpp"
#include <deque>
#include <queue>

namespace ranksight {

// Lets each lane run until it needs a call that has not yet begun. In a team, the processes then tell each other what
// has begun, round after round.
class Replay::Play {
 public:
  Play(const Replay& replay, const Shifts& shifts, const Cure& cure)
      : scope_(replay.scope_), waits_(replay.waits_), foreign_(replay.foreign_), shifts_(shifts), cure_(cure) {
    for (const Relief* relief : cure.reliefs) reliefs_[relief->rank()].push_back(relief);
    outcome_.removed.resize(graph_.rank_count());
    outcome_.spared_by_cause.resize(graph_.rank_count());
    outcome_.spared_by_function.resize(scope_.trace.functions.size());
  }

  void play() {
    for (std::uint32_t lane = 0; lane < lanes_.size(); ++lane) {
      if (!graph_.lanes[lane].calls.empty()) runnable_.push_back(lane);
    }
    while (true) {
      for (; !runnable_.empty(); runnable_.pop_front()) advance(runnable_.front());
      const auto [has_news, stuck] = exchange_news(first_stuck_lane());
      if (stuck == no_number) break;
      if (has_news || !graph_.is_own(stuck)) continue;
      // Calls that were matched wrongly can wait for each other. One of them then goes on as it was recorded.
      lanes_[stuck].then = lanes_[stuck].now = {};
      finish(stuck);
      runnable_.push_back(stuck);
    }
  }

  Outcome outcome() {
    for (const std::uint32_t rank : graph_.shares.own()) {
      if (!scope_.is_chosen[rank]) continue;
      for (const Relief* relief : reliefs_[rank]) outcome_.removed[rank] += relief->total();
      outcome_.end = std::max(outcome_.end, scope_.lives[rank].end + gained_in_life_[rank] - outcome_.removed[rank]);
    }
    graph_.team().merge_all(outcome_, [](Outcome& ours, const Outcome& theirs) {
      const auto add = [](auto& sums, const auto& more) {
        std::ranges::transform(sums, more, sums.begin(), std::plus());
      };
      ours.end = std::max(ours.end, theirs.end);
      add(ours.removed, theirs.removed);
      add(ours.spared_by_cause, theirs.spared_by_cause);
      add(ours.spared_by_function, theirs.spared_by_function);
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

  // How far a lane has come: it counts the begins and the ends of its calls.
  using Milestone = std::uint64_t;
  static Milestone begin_of(std::uint32_t call) { return 2 * Milestone{call} + 1; }
  static Milestone end_of(std::uint32_t call) { return begin_of(call) + 1; }

  using Waiter = std::pair<Milestone, std::uint32_t>;  // what is waited for, and the lane that waits

  struct LaneState {
    std::uint32_t call = 0;
    std::uint32_t edge = 0;
    Milestone reached = 0;
    std::size_t told = 0;  // of its watchers, or of a foreign lane's wanted calls
    Time gained = 0;       // the change in its waiting so far
    Window times{};        // of its call, as recorded
    Ready then;            // of the edges dealt with, as recorded
    Ready now;
    std::priority_queue<Waiter, std::vector<Waiter>, std::greater<>> waiters;

    bool is_in_call() const { return reached == begin_of(call); }
  };

  struct Gathering {
    std::uint32_t arrived = 0;
    std::uint32_t own_arrived = 0;
    Ready last;
    std::vector<std::uint32_t> waiters;
  };

  struct Round {
    bool has_news = false;
    std::uint32_t first_stuck = no_number;
  };

  struct Begun {
    std::uint32_t lane;
    Time shift;  // of the lane's next call that the hearer wants
  };

  // All of one process's contributors to a meeting have come.
  struct Arrivals {
    std::uint32_t meeting;
    std::uint32_t count;
    Ready last;
  };

  // It is taken to hold nobody up. One that the coverage leaves out waited in calls that are not known.
  bool is_forgotten(std::uint32_t rank) const {
    return !scope_.is_chosen[rank] && (cure_.forgets_other_ranks || scope_.coverage.leaves_out(rank));
  }

  // Once nothing can run, a rank that has calls left is in one of them.
  std::uint32_t first_stuck_lane() {
    const auto is_done = [this](std::uint32_t lane) { return lanes_[lane].call == graph_.lanes[lane].calls.size(); };
    while (first_unfinished_ < lanes_.size() && is_done(first_unfinished_)) ++first_unfinished_;
    for (std::uint32_t lane = first_unfinished_; lane < lanes_.size(); ++lane) {
      if (graph_.is_own(lane) && lanes_[lane].is_in_call()) return lane;
    }
    return no_number;
  }

  Round exchange_news(std::uint32_t first_stuck) {
    const Round own{!arrivals_.empty() || !std::ranges::all_of(begun_, &std::vector<Begun>::empty), first_stuck};
    Round all = own;
    const auto tell = [&](std::size_t to) {
      return encoded(std::tuple(own, std::exchange(begun_[to], {}), arrivals_));
    };
    graph_.team().exchange(tell, [&](std::size_t /*from*/, std::string_view bytes) {
      std::tuple<Round, std::vector<Begun>, std::vector<Arrivals>> news;
      decode(bytes, news);
      const auto& [theirs, calls, meetings] = news;
      all = {all.has_news || theirs.has_news, std::min(all.first_stuck, theirs.first_stuck)};
      for (const auto& [lane, shift] : calls) {
        shifts_[lane][lanes_[lane].told] = shift;
        reach(lane, begin_of(foreign_.wanted[lane][lanes_[lane].told++]));
      }
      for (const Arrivals& arrivals : meetings) gather(arrivals);
    });
    arrivals_.clear();
    return all;
  }

  void reach(std::uint32_t lane, Milestone milestone) {
    LaneState& state = lanes_[lane];
    state.reached = milestone;
    for (; !state.waiters.empty() && state.waiters.top().first <= milestone; state.waiters.pop())
      runnable_.push_back(state.waiters.top().second);
  }

  // If not, `waiter` runs again once it has.
  bool has_reached(std::uint32_t lane, Milestone milestone, std::uint32_t waiter) {
    if (lanes_[lane].reached >= milestone) return true;
    lanes_[lane].waiters.emplace(milestone, waiter);
    return false;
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
    if (graph_.is_own(ref.lane)) return shifts_[ref.lane][ref.call];
    const std::vector<std::uint32_t>& wanted = foreign_.wanted[ref.lane];
    return shifts_[ref.lane][static_cast<std::size_t>(std::ranges::lower_bound(wanted, ref.call) - wanted.begin())];
  }

  // False if another lane of the rank has yet to end the call before. The lane takes over that one's gains.
  bool take_turn(const CallRef& ref) {
    if (graph_.nodes_of(graph_.rank_of(ref)).size() == 1) return true;
    const CallRef before = graph_.call_before(ref);
    if (!before.exists() || before.lane == ref.lane) return true;
    if (!has_reached(before.lane, end_of(before.call), ref.lane)) return false;
    lanes_[ref.lane].gained = lanes_[before.lane].gained;
    return true;
  }

  // The lanes take turns every few calls, and are more than a processor follows by itself.
  void prefetch_after(const CallRef& ref) const {
    constexpr std::uint32_t calls_ahead = 4;
    constexpr std::uint32_t edges_ahead = 8;
    constexpr std::uint32_t times_ahead = 16;
    const Node& node = graph_.lanes[ref.lane];
    if (ref.call + times_ahead >= node.calls.size()) return;
    __builtin_prefetch(&node.calls[ref.call + calls_ahead]);
    __builtin_prefetch(&shifts_[ref.lane][ref.call + times_ahead]);
    if (const std::size_t edge = node.calls[ref.call].first_edge; edge + edges_ahead < node.edges.size()) {
      __builtin_prefetch(&node.edges[edge + edges_ahead - 2]);
      __builtin_prefetch(&node.edges[edge + edges_ahead]);
    }
    for (const Relief* relief : reliefs_[node.rank]) relief->prefetch({ref.lane, ref.call + times_ahead});
  }

  void begin(const CallRef& ref) {
    LaneState& state = lanes_[ref.lane];
    const std::uint32_t rank = graph_.rank_of(ref);
    Time shift = state.gained;
    for (const Relief* relief : reliefs_[rank]) shift -= relief->before(ref);
    prefetch_after(ref);

    if (is_forgotten(rank)) shift = -scope_.clocks.span();
    shifts_[ref.lane][ref.call] = shift;
    state.edge = 0;
    state.times = waits_.times_of(ref);
    state.then = state.now = {};
    reach(ref.lane, begin_of(ref.call));
    for (const std::vector<CallWatcher>& watchers = foreign_.watchers[ref.lane];
         state.told < watchers.size() && watchers[state.told].call == ref.call; ++state.told)
      begun_[watchers[state.told].process].push_back({ref.lane, shift});
    const SyncCall& call = graph_[ref];
    if (!call.contributes) return;
    gather({call.meeting, 1, {waits_.ready_time(ref) + shift, rank}});
    Gathering& gathering = gatherings_[call.meeting];
    if (!graph_.team().is_alone() && ++gathering.own_arrived == foreign_.own_contributors[call.meeting])
      arrivals_.push_back({call.meeting, gathering.own_arrived, gathering.last});
  }

  // False if some have yet to come.
  bool await_meeting(std::uint32_t number, const Window& times, std::uint32_t lane) {
    const Meeting& meeting = waits_.meeting(number);
    if (meeting.contributors == 0 || meeting.last_ready > times.end) return true;
    Gathering& gathering = gatherings_[number];
    if (gathering.arrived < meeting.contributors) {
      gathering.waiters.push_back(lane);
      return false;
    }
    lanes_[lane].then.cover({meeting.last_ready, graph_.rank_of(meeting.last)});
    lanes_[lane].now.cover(gathering.last);
    return true;
  }

  // False if one of them has yet to begin.
  bool gather_causes(const CallRef& ref) {
    LaneState& state = lanes_[ref.lane];
    const Window& times = state.times;
    for (const std::span<const Edge> edges = graph_.edges_of(ref); state.edge < edges.size(); ++state.edge) {
      const Edge& edge = edges[state.edge];
      if (edge.type == EdgeType::collective && !await_meeting(graph_[edge.cause].meeting, times, ref.lane))
        return false;
      const std::uint32_t rank = graph_.rank_of(edge.cause);
      if (rank == graph_.rank_of(ref) || !waits_.binds(edge, times)) continue;
      if (!has_reached(edge.cause.lane, begin_of(edge.cause.call), ref.lane)) return false;
      const Time ready = waits_.ready_time(edge);
      state.then.cover({ready, rank});
      state.now.cover({ready + shift_of(edge.cause), rank});
    }
    const SyncCall& call = graph_[ref];
    return !call.awaits || await_meeting(call.meeting, times, ref.lane);
  }

  bool moves_at_once(const CallRef& ref, Time begin) const {
    const SyncCall& call = graph_[ref];
    return cure_.has_ideal_network && call.is_tied && scope_.judged.contains(begin) &&
           scope_.trace.functions[call.function].role.category != Category::io &&
           scope_.is_recorded(graph_.rank_of(ref), begin);
  }

  void finish(std::uint32_t lane) {
    LaneState& state = lanes_[lane];
    const CallRef ref{lane, state.call++};
    reach(lane, end_of(ref.call));
    const std::uint32_t rank = graph_.rank_of(ref);
    if (is_forgotten(rank)) return;
    const auto [begin, end] = state.times;
    const Time new_begin = begin + shifts_[lane][ref.call];
    const Time wait = std::max(state.now.time, new_begin) - new_begin;
    const Time recorded_wait = std::max(state.then.time, begin) - begin;
    state.gained += wait - recorded_wait;
    if (moves_at_once(ref, begin)) state.gained -= std::max<Time>(0, scope_.judged.clamp(end) - begin - recorded_wait);
    if (begin < scope_.lives[rank].end) gained_in_life_[rank] = state.gained;
    outcome_.spared_by_function[raw(graph_[ref].function)] += recorded_wait - wait;
    if (recorded_wait > 0) outcome_.spared_by_cause[state.then.rank] += recorded_wait;
    if (wait > 0) outcome_.spared_by_cause[state.now.rank] -= wait;
    if (constexpr std::size_t batch = 4096; ++finished_ % batch == 0)
      graph_.arena->note_use(batch * 4 * sizeof(SyncCall));
  }

  [[gnu::flatten]] void advance(std::uint32_t lane) {
    for (const LaneState& state = lanes_[lane]; state.call < graph_.lanes[lane].calls.size(); finish(lane)) {
      const CallRef ref{lane, state.call};
      if (!state.is_in_call()) {
        if (!take_turn(ref)) return;
        begin(ref);
      }
      if (!gather_causes(ref)) return;
    }
  }

  const Scope& scope_;
  const Graph& graph_ = scope_.graph;
  const WaitStates& waits_;
  const ForeignCauses& foreign_;
  const Shifts& shifts_;
  const Cure& cure_;
  std::vector<Time> gained_in_life_ = std::vector<Time>(graph_.rank_count());  // by rank: up to its shut-down
  std::vector<std::vector<const Relief*>> reliefs_{graph_.rank_count()};
  std::vector<LaneState> lanes_{graph_.lanes.size()};
  std::vector<Gathering> gatherings_{graph_.meetings};
  std::deque<std::uint32_t> runnable_;
  std::vector<std::vector<Begun>> begun_{graph_.team().size()};  // news, by the process that it is for
  std::vector<Arrivals> arrivals_;                               // and for all
  std::uint32_t first_unfinished_ = 0;
  std::uint64_t finished_ = 0;
  Outcome outcome_;
};

Replay::Replay(const Scope& scope, const WaitStates& waits)
    : scope_(scope),
      waits_(waits),
      foreign_(scope, waits),
      shifts_(scope.graph.team().is_alone() && !scope.graph.arena->has_spilled() ? 2 : 1) {
  for (Shifts& shifts : shifts_) {
    for (std::size_t lane = 0; lane < scope.graph.lanes.size(); ++lane) {
      shifts.push_back(
          scope.graph.arena->allocate<Time>(scope.graph.lanes[lane].calls.size() + foreign_.wanted[lane].size()));
    }
  }
}

std::vector<Outcome> Replay::play(std::span<const Cure> cures) const {
  std::vector<Outcome> outcomes(cures.size());
  const auto play_share = [&](std::size_t first) {
    for (std::size_t at = first; at < cures.size(); at += shifts_.size()) {
      Play play(*this, shifts_[first], cures[at]);
      if (!cures[at].reliefs.empty() || cures[at].has_ideal_network) play.play();
      outcomes[at] = play.outcome();
    }
  };
  // A team's exchanges are made by its main thread.
  shifts_.size() == 1 ? play_share(0) : parallel_for(shifts_.size(), play_share);
  return outcomes;
}

}  // namespace ranksight
