#include "gpu/replay.hpp"

#include <cmath>

namespace ranksight {
namespace {

constexpr Time long_ago = -time_limit;

// A moment as it was recorded, and as it is played. The latest of several may be another in each.
struct Moment {
  Time then = long_ago;
  Time now = long_ago;

  bool exists() const { return then != long_ago; }
  Time shift() const { return exists() ? now - then : 0; }
  void cover(const Moment& other) { *this = {std::max(then, other.then), std::max(now, other.now)}; }
};

// What is taken out for one operation, and how it is played.
struct Played {
  Time from_host = 0;
  Time from_latency = 0;
  Time from_length = 0;
  Moment issued{};
  Time shift = 0;  // of its begin
};

struct RankPlay {
  std::vector<Played> operations{};
  std::vector<Moment> peer_begins{};
  std::vector<Moment> latest_ends{};  // by GPU
  Moment latest_end{};                // of them all
  Time host = 0;                      // its shift
  std::vector<Time> from_end{};       // by GPU: after its last operation
};

}  // namespace

class GpuReplay::Play {
 public:
  Play(const GpuJob& job, const Graph& graph, const GpuCure& cure)
      : job_(job), graph_(graph), cure_(cure), stream_ends_(graph.lanes.size()), meetings_(graph.meetings) {
    for (const RankWork& work : job.ranks) {
      ranks_.push_back({.operations = std::vector<Played>(work.operations.size()),
                        .peer_begins = std::vector<Moment>(work.peer_calls.size()),
                        .latest_ends = std::vector<Moment>(work.devices.size()),
                        .from_end = std::vector<Time>(work.devices.size())});
    }
    for (std::size_t gpu = 0; cure.relief && gpu < job.gpus.size(); ++gpu) relieve(gpu);
  }

  void take(const Event& event) {
    RankPlay& rank = ranks_[event.rank];
    const RankWork& work = job_.ranks[event.rank];
    switch (event.kind) {
      case EventKind::issued:
        rank.host -= rank.operations[event.item].from_host;
        rank.operations[event.item].issued = {event.time, event.time + rank.host};
        break;
      case EventKind::begins:
        begin(event.rank, event.item);
        break;
      case EventKind::ends:
      case EventKind::ends_at_once:
        end(event.rank, event.item);
        break;
      case EventKind::wait_ends:
        end_wait(work.waits[event.item], rank);
        break;
      case EventKind::peer_call_begins:
        arrive(event.rank, event.item, {event.time, event.time + rank.host});
        break;
      case EventKind::peer_call_ends:
        rank.host =
            end_of_peer_call(event.rank, event.item, work.peer_calls[event.item].time.begin + rank.host) - event.time;
        break;
      case EventKind::window_ends:  // the next begins afresh
        rank.host = rank.latest_end.shift();
        break;
    }
  }

  Time saving() const {
    Moment end;
    for (const auto& [rank, place] : job_.gpus) {
      if (job_.judged[rank].empty()) continue;
      const Time then = job_.judged[rank].back().end;
      end.cover({then, then + ranks_[rank].latest_ends[place].shift() - ranks_[rank].from_end[place]});
    }
    return -end.shift();
  }

 private:
  // A host that feeds several GPUs holds them all up at once, so each has its part of that relief.
  void relieve(std::size_t gpu) {
    const auto [rank, place] = job_.gpus[gpu];
    const RankWork& work = job_.ranks[rank];
    RankPlay& play = ranks_[rank];
    for (const GpuStretch& stretch : work.stretches[place]) {
      const double part = cure_.relief(gpu, job_.step_of(rank, stretch), stretch.activity);
      if (part == 0) continue;
      const auto part_of = [&](Time from, Time until) {
        if (part == 1 || until == from) return until - from;
        return static_cast<Time>(std::llround(part * static_cast<double>(until - from)));
      };
      const Time amount = part_of(stretch.time.begin, stretch.time.end);
      if (amount == 0) continue;
      if (stretch.operation == no_number) {
        play.from_end[place] += amount;
        continue;
      }
      const GpuOperation& operation = work.operations[stretch.operation];
      Played& played = play.operations[stretch.operation];
      const Time issued = stretch.time.clamp(operation.issued);
      const Time begin = stretch.time.clamp(operation.time.begin);
      played.from_host += part_of(stretch.time.begin, issued) / std::ssize(work.devices);
      played.from_latency += part_of(issued, begin);
      played.from_length += part_of(begin, stretch.time.end);
      // To keep a GPU fed, a host that is late must also make up for the latency.
      if (played.from_host > 0) played.from_host += part_of(issued, begin);
      // The host stages a pageable copy for as long as that lasts.
      if (stretch.activity.doing == Doing::pageable && stretch.operation + 1 < work.operations.size())
        play.operations[stretch.operation + 1].from_host += amount;
    }
  }

  void begin(std::uint32_t rank, std::uint32_t item) {
    const GpuOperation& operation = job_.ranks[rank].operations[item];
    Played& played = ranks_[rank].operations[item];
    Moment ready = stream_ends_[operation.lane];
    const Moment& elsewhere = ranks_[rank].latest_ends[operation.gpu];
    if (operation.doing == Doing::moving || elsewhere.then > ready.then) ready.cover(elsewhere);
    // Only what has held it up can have done so with a latency.
    const Time latency = operation.time.begin - std::max(ready.then, played.issued.then);
    ready.cover(played.issued);
    played.shift = ready.shift() - std::min(played.from_latency, ready.exists() ? latency : played.from_latency);
    if (operation.peer_call != no_number)
      arrive(rank, operation.peer_call, {operation.time.begin, operation.time.begin + played.shift});
  }

  void end(std::uint32_t rank, std::uint32_t item) {
    const GpuOperation& operation = job_.ranks[rank].operations[item];
    RankPlay& play = ranks_[rank];
    const Played& played = play.operations[item];
    Moment end{operation.time.end, operation.time.end + played.shift - played.from_length};
    if (operation.peer_call != no_number) {
      end.now = end_of_peer_call(rank, operation.peer_call, operation.time.begin + played.shift);
    } else if (operation.doing == Doing::moving && cure_.has_ideal_network &&
               job_.is_judged(rank, operation.time.begin)) {
      end.now = operation.time.begin + played.shift;
    }
    stream_ends_[operation.lane].cover(end);
    play.latest_ends[operation.gpu].cover(end);
    play.latest_end.cover(end);
  }

  void end_wait(const HostWait& wait, RankPlay& rank) const {
    Moment ready{wait.time.begin, wait.time.begin + rank.host};
    ready.cover(cure_.never_synchronises && !wait.is_for_room ? Moment{rank.latest_end.then, long_ago}
                                                              : rank.latest_end);
    rank.host = ready.shift();
  }

  void arrive(std::uint32_t rank, std::uint32_t item, const Moment& moment) {
    ranks_[rank].peer_begins[item] = moment;
    if (const std::uint32_t meeting = job_.ranks[rank].peer_calls[item].joins; meeting != no_number)
      meetings_[meeting].cover(moment);
  }

  Moment begin_of(const CallRef& ref) const {
    const std::uint32_t rank = graph_.rank_of(ref);
    const std::vector<PeerCall>& calls = job_.ranks[rank].peer_calls;
    const auto found = std::ranges::lower_bound(calls, ref, {}, &PeerCall::ref);
    return found == calls.end() ? Moment{} : ranks_[rank].peer_begins[static_cast<std::size_t>(found - calls.begin())];
  }

  Time end_of_peer_call(std::uint32_t rank, std::uint32_t item, Time begin) const {
    const RankWork& work = job_.ranks[rank];
    const PeerCall& call = work.peer_calls[item];
    Moment ready{call.time.begin, begin};
    for (const PeerCause& cause : std::span(work.peer_causes).subspan(call.first_cause, call.causes))
      ready.cover(cause.meeting == no_number ? begin_of(cause.call) : meetings_[cause.meeting]);
    const bool moves_at_once = cure_.has_ideal_network && job_.is_judged(rank, call.time.begin);
    return call.time.end + ready.shift() - (moves_at_once ? call.time.end - call.ready : 0);
  }

  const GpuJob& job_;
  const Graph& graph_;
  const GpuCure& cure_;
  std::vector<RankPlay> ranks_;
  std::vector<Moment> stream_ends_;  // by lane
  std::vector<Moment> meetings_;     // the last to arrive so far
};

GpuReplay::GpuReplay(const GpuJob& job, const Graph& graph) : job_(job), graph_(graph) {
  std::size_t most = 0;
  for (const RankWork& work : job.ranks)
    most += 3 * work.operations.size() + 2 * work.peer_calls.size() + work.waits.size() + work.steps.size() + 1;
  events_.reserve(most);
  for (std::uint32_t rank = 0; rank < job.ranks.size(); ++rank) {
    const RankWork& work = job.ranks[rank];
    const auto add = [&](Time time, EventKind kind, std::size_t item) {
      events_.push_back({time, kind, rank, static_cast<std::uint32_t>(item)});
    };
    for (std::size_t at = 0; at < work.operations.size(); ++at) {
      if (const Time issued = work.operations[at].issued; issued != never_issued) add(issued, EventKind::issued, at);
    }
    for (std::size_t at = 0; at < work.operations.size(); ++at) {
      const GpuOperation& one = work.operations[at];
      add(one.time.begin, EventKind::begins, at);
      add(one.time.end, one.time.end > one.time.begin ? EventKind::ends : EventKind::ends_at_once, at);
    }
    for (std::size_t at = 0; at < work.peer_calls.size(); ++at) {
      const PeerCall& one = work.peer_calls[at];
      if (one.is_on_host) add(one.time.begin, EventKind::peer_call_begins, at);
      if (one.is_on_host && one.time.end > one.time.begin) add(one.time.end, EventKind::peer_call_ends, at);
    }
    for (std::size_t at = 0; at < work.waits.size(); ++at) add(work.waits[at].time.end, EventKind::wait_ends, at);
    for (const Window& window : job.judged[rank]) add(window.end, EventKind::window_ends, 0);
  }
  std::ranges::stable_sort(events_);  // merging is quick on runs that are nearly in order
}

Time GpuReplay::saving(const GpuCure& cure) const {
  Play play(job_, graph_, cure);
  for (const Event& event : events_) play.take(event);
  return std::max<Time>(0, play.saving());
}

}  // namespace ranksight
