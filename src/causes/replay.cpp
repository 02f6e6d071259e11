#include "causes/replay.hpp"
#include <deque>
#include <queue>

#include "base/far_arrays.hpp"
#include "base/heap.hpp"
#include "base/memory_limit.hpp"
#include "causes/script.hpp"

namespace ranksight {

// Lets each lane run until it needs a call that has not yet begun. In a team, the processes then tell each other what
// has begun, round after round.
class Replay::Play {
 public:
  Play(const Replay& replay, const Cure& cure, std::uint64_t memory)
      : scope_(replay.scope_),
        waits_(replay.waits_),
        foreign_(replay.foreign_),
        cure_(cure),
        writer_(scope_, waits_, cure, memory) {
    outcome_.removed.resize(graph_.rank_count());
    outcome_.spared_by_cause.resize(graph_.rank_count());
    outcome_.spared_by_function.resize(scope_.trace.functions.size());
  }

  void play() {
    gatherings_.resize(graph_.meetings);
    lanes_.resize(graph_.lanes.size());
    for (std::uint32_t lane = 0; lane < lanes_.size(); ++lane) {
      const Node& node = graph_.lanes[lane];
      LaneState& state = lanes_[lane];
      state.rank = node.rank;
      state.is_own = graph_.is_own(lane);
      state.is_forgotten = is_forgotten(node.rank);
      state.shifts = arena_.allocate<Time>(node.calls.size() + foreign_.wanted[lane].size());
      if (!foreign_.watchers[lane].empty()) state.next_watched = foreign_.watchers[lane].front().call;
      if (!node.calls.empty()) runnable_.push_back(lane);
    }
    while (true) {
      for (; !runnable_.empty(); runnable_.pop_front()) {
        if (scratch_heap_of(lanes_[runnable_.front()].script.cues.data())) note_jump();
        advance(runnable_.front());
      }
      const auto [has_news, stuck] = exchange_news(first_stuck_lane());
      if (stuck == no_number) break;
      if (has_news || !graph_.is_own(stuck)) continue;
      // Calls that were matched wrongly can wait for each other. One of them then goes on as it was recorded.
      Part& part = lanes_[stuck].part();
      part.wait = 0;
      lanes_[stuck].now = {};
      finish(stuck, part);
      runnable_.push_back(stuck);
    }
  }

  Outcome outcome() {
    for (const std::uint32_t rank : graph_.shares.own()) {
      if (!scope_.is_chosen[rank]) continue;
      for (const Relief* relief : writer_.reliefs_of(rank)) outcome_.removed[rank] += relief->total();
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
  // How far a lane has come: it counts the begins and the ends of its calls.
  using Milestone = std::uint64_t;
  static Milestone begin_of(std::uint32_t call) { return 2 * Milestone{call} + 1; }
  static Milestone end_of(std::uint32_t call) { return begin_of(call) + 1; }

  using Waiter = std::pair<Milestone, std::uint32_t>;  // what is waited for, and the lane that waits

  struct LaneState {
    std::uint32_t call = 0;
    std::uint32_t cue = 0;  // of its script
    Milestone reached = 0;
    Milestone awaited = std::numeric_limits<Milestone>::max();  // the first of the waiters'
    Time gained = 0;                                            // the change in its waiting so far
    Ready now;                                                  // of the cues dealt with
    std::uint32_t rank = 0;
    std::uint32_t next_watched = no_number;
    bool is_own = false;
    bool is_forgotten = false;
    Script script;
    std::span<Time> shifts;  // of the calls before its script. Of a foreign lane, those of the wanted calls
    std::uint32_t first_recalled = 0;
    std::span<const Time> recalled;  // some of those, at hand
    std::vector<Time> room;
    std::size_t told = 0;  // of its watchers, or of a foreign lane's wanted calls
    std::priority_queue<Waiter, std::vector<Waiter>, std::greater<>> waiters;

    bool is_in_call() const { return reached == begin_of(call); }
    Part& part() { return script.parts[call - script.first]; }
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
        lanes_[lane].shifts[lanes_[lane].told] = shift;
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
    if (milestone < state.awaited) return;
    for (; !state.waiters.empty() && state.waiters.top().first <= milestone; state.waiters.pop())
      runnable_.push_back(state.waiters.top().second);
    state.awaited = state.waiters.empty() ? std::numeric_limits<Milestone>::max() : state.waiters.top().first;
  }

  // If not, `waiter` runs again once it has.
  bool has_reached(std::uint32_t lane, Milestone milestone, std::uint32_t waiter) {
    LaneState& state = lanes_[lane];
    if (state.reached >= milestone) return true;
    state.waiters.emplace(milestone, waiter);
    state.awaited = std::min(state.awaited, milestone);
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

  Time shift_of(const CallRef& ref) {
    const Script& script = lanes_[ref.lane].script;
    return script.has(ref.call) ? script.parts[ref.call - script.first].shift : earlier_shift_of(ref);
  }

  [[gnu::noinline]] Time earlier_shift_of(const CallRef& ref) {
    constexpr std::size_t shifts_at_once = 64;
    LaneState& state = lanes_[ref.lane];
    if (!state.is_own) {
      const std::vector<std::uint32_t>& wanted = foreign_.wanted[ref.lane];
      return state.shifts[static_cast<std::size_t>(std::ranges::lower_bound(wanted, ref.call) - wanted.begin())];
    }
    if (ref.call - state.first_recalled >= state.recalled.size()) {
      state.first_recalled = ref.call;
      const std::size_t count = std::min<std::size_t>(shifts_at_once, state.script.first - ref.call);
      state.recalled = fetched<Time>(state.shifts.subspan(ref.call, count), state.room);
    }
    return state.recalled[ref.call - state.first_recalled];
  }

  // False at the end of the lane.
  [[gnu::noinline]] bool turn_page(std::uint32_t lane) {
    LaneState& state = lanes_[lane];
    if (state.call == graph_.lanes[lane].calls.size()) return false;
    played_.resize(state.script.parts.size());
    std::ranges::transform(state.script.parts, played_.begin(), &Part::shift);
    store<Time>(played_, &state.shifts[state.script.first]);
    writer_.write_next(lane, state.script);
    state.cue = 0;
    untold_calls_ += state.script.parts.size();
    if (constexpr std::size_t batch = 1U << 16U; untold_calls_ >= batch)
      graph_.progress->advance(std::exchange(untold_calls_, 0));
    return true;
  }

  [[gnu::noinline]] void tell_watchers(std::uint32_t lane, Time shift) {
    LaneState& state = lanes_[lane];
    const std::vector<CallWatcher>& watchers = foreign_.watchers[lane];
    for (; state.told < watchers.size() && watchers[state.told].call == state.call; ++state.told)
      begun_[watchers[state.told].process].push_back({lane, shift});
    state.next_watched = state.told < watchers.size() ? watchers[state.told].call : no_number;
  }

  // False if another lane of the rank has yet to end the call before. The lane takes over that one's gains.
  bool begin(std::uint32_t lane, Part& part) {
    LaneState& state = lanes_[lane];
    if (part.turn.exists()) {
      if (!has_reached(part.turn.lane, end_of(part.turn.call), lane)) return false;
      state.gained = lanes_[part.turn.lane].gained;
    }
    part.shift = state.is_forgotten ? -scope_.clocks.span() : part.shift + state.gained;
    state.now = {};
    reach(lane, begin_of(state.call));
    if (state.call == state.next_watched) tell_watchers(lane, part.shift);
    if (part.meeting == no_number) return true;
    gather({part.meeting, 1, {part.ready + part.shift, state.rank}});
    Gathering& gathering = gatherings_[part.meeting];
    if (!foreign_.own_contributors.empty() && ++gathering.own_arrived == foreign_.own_contributors[part.meeting])
      arrivals_.push_back({part.meeting, gathering.own_arrived, gathering.last});
    return true;
  }

  // False if it has yet to come.
  bool await(const Cue& cue, std::uint32_t lane) {
    if (!cue.is_meeting()) {
      if (!has_reached(cue.cause.lane, begin_of(cue.cause.call), lane)) return false;
      lanes_[lane].now.cover({cue.ready + shift_of(cue.cause), lanes_[cue.cause.lane].rank});
      return true;
    }
    Gathering& gathering = gatherings_[cue.cause.call];
    if (gathering.arrived < waits_.meeting(cue.cause.call).contributors) {
      gathering.waiters.push_back(lane);
      return false;
    }
    lanes_[lane].now.cover(gathering.last);
    return true;
  }

  void finish(std::uint32_t lane, const Part& part) {
    LaneState& state = lanes_[lane];
    state.cue = part.cues_end;
    reach(lane, end_of(state.call++));
    if (state.is_forgotten) return;
    const Time begin = part.begin + part.shift;
    const Time wait = std::max(state.now.time, begin) - begin;
    state.gained += wait - part.wait - std::max<Time>(0, part.movable - part.wait);
    if (part.begin < scope_.lives[state.rank].end) gained_in_life_[state.rank] = state.gained;
    if (part.wait != wait) outcome_.spared_by_function[raw(part.function)] += part.wait - wait;
    if (part.wait > 0) outcome_.spared_by_cause[part.waits_for] += part.wait;
    if (wait > 0) outcome_.spared_by_cause[state.now.rank] -= wait;
  }

  [[gnu::flatten]] void advance(std::uint32_t lane) {
    LaneState& state = lanes_[lane];
    while (state.script.has(state.call) || turn_page(lane)) {
      Part& part = state.part();
      if (!state.is_in_call() && !begin(lane, part)) return;
      for (; state.cue < part.cues_end; ++state.cue) {
        if (!await(state.script.cues[state.cue], lane)) return;
      }
      finish(lane, part);
    }
  }

  const Scope& scope_;
  const Graph& graph_ = scope_.graph;
  const WaitStates& waits_;
  const ForeignCauses& foreign_;
  const Cure& cure_;
  ScriptWriter writer_;
  Arena arena_;
  std::vector<Time> gained_in_life_ = std::vector<Time>(graph_.rank_count());  // by rank: up to its shut-down
  std::vector<LaneState> lanes_;
  std::vector<Gathering> gatherings_;
  std::deque<std::uint32_t> runnable_;
  std::vector<std::vector<Begun>> begun_{graph_.team().size()};  // news, by the process that it is for
  std::vector<Arrivals> arrivals_;                               // and for all
  std::vector<Time> played_;
  std::uint32_t first_unfinished_ = 0;
  std::uint64_t untold_calls_ = 0;
  Outcome outcome_;
};

std::vector<Outcome> Replay::play(std::span<const Cure> cures) const {
  constexpr std::size_t most_at_once = 4;
  const Graph& graph = scope_.graph;
  const auto changes_any = [](const Cure& cure) { return !cure.reliefs.empty() || cure.has_ideal_network; };
  const auto plays = static_cast<std::size_t>(std::ranges::count_if(cures, changes_any));
  std::uint64_t calls = 0;
  for (const Node& node : graph.lanes) calls += node.calls.size();
  if (plays > 0) graph.progress->start(plays * calls);
  // A team's exchanges are made by its main thread.
  const std::size_t at_once =
      graph.team().is_alone() ? std::clamp<std::size_t>(plays, 1, std::min(most_at_once, worker_count())) : 1;
  std::vector<Outcome> outcomes(cures.size());
  parallel_for(cures.size(), at_once, [&](std::size_t at) {
    Play play(*this, cures[at], graph.memory / 16 / at_once);
    if (changes_any(cures[at])) play.play();
    outcomes[at] = play.outcome();
  });
  return outcomes;
}

}  // namespace ranksight
