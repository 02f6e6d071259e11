#include "read/recording/rank_end.hpp"

#include "base/text.hpp"

namespace ranksight::recording {
namespace {

using Kind = OpenOperation::Kind;

bool is_of_request(const Event& event, const Call& call) {
  if (event.kind != layout::Event::send && event.kind != layout::Event::post)
    return event.kind == layout::Event::collective_start;
  return call.name.starts_with("MPI_Start") || (call.name.starts_with("MPI_I") && !contains(call.name, "probe"));
}

// The end of a request.
struct Ending {
  std::uint64_t started;  // a tick
  Kind kind;
  Channel channel;

  // Requests of one MPI_Startall share their tick. One that names the channel goes before one with a wildcard.
  bool take_from(std::multimap<std::uint64_t, OpenOperation>& requests) const {
    const auto [first, last] = requests.equal_range(started);
    auto found = std::find_if(
        first, last, [&](const auto& open) { return open.second.kind == kind && open.second.channel == channel; });
    if (found == last && kind == Kind::receive) {
      found = std::find_if(
          first, last, [&](const auto& open) { return open.second.kind == kind && has_wildcard(open.second.channel); });
    }
    if (found == last) return false;
    requests.erase(found);
    return true;
  }

  static bool has_wildcard(const Channel& asked) { return asked.sender == no_rank || asked.tag == Event::any_tag; }
};

class Follower {
 public:
  explicit Follower(const Member& member) : member_(member), rank_{member.process.clock.last_known()} {}

  void count_skipped(const Skipped& skipped) {
    if (skipped.communicator >= member_.communicators.size()) return;
    const Event event{.communicator = skipped.communicator, .peer = skipped.peer, .tag = skipped.tag};
    if (skipped.kind == layout::Event::send) rank_.sent[outward(event)] += skipped.count;
    if (skipped.kind == layout::Event::receive) rank_.received[inward(event)] += skipped.count;
    if (skipped.kind == layout::Event::collective) rank_.collectives[communicator_of(event).id] += skipped.count;
  }

  void follow_thread(std::uint32_t stream) {
    const Process& process = member_.process;
    thread_ = &rank_.threads.emplace_back(process);
    has_found_nothing_ = false;
    std::uint64_t tick = 0;
    try {
      const auto visit = [&](const Event& event) {
        follow(event);
        tick = event.tick;
      };
      process.file.for_each_event(stream, visit, [&](const Hole& hole, const StreamSums& sums) { pass(hole, sums); });
    } catch (const Malformed&) {          // NOLINT(bugprone-empty-catch): the pass that reads the lanes reports it
    } catch (const std::out_of_range&) {  // NOLINT(bugprone-empty-catch): a running job has defined more meanwhile
    }
    if (tick > 0) rank_.time = std::max(rank_.time, process.clock.time_of(tick));
  }

  RankEnd take() {
    for (const Ending& ending : of_other_threads_) {
      for (ThreadEnd& thread : rank_.threads) {
        if (ending.take_from(thread.requests)) break;
      }
    }
    return std::move(rank_);
  }

 private:
  const Communicator& communicator_of(const Event& event) const { return member_.communicators.at(event.communicator); }

  Channel inward(const Event& event) const {
    const Communicator& communicator = communicator_of(event);
    return {member_.process.rank, communicator.id, communicator.world_rank(event.peer), member_.counted_tag(event.tag)};
  }

  Channel outward(const Event& event) const {
    Channel channel = inward(event);
    std::swap(channel.sender, channel.receiver);
    return channel;
  }

  // What was open before it may have ended in it.
  void pass(const Hole& hole, const StreamSums& sums) {
    *thread_ = ThreadEnd(member_.process);
    for (const std::uint64_t call : sums.calls_on(hole.poll == 0 ? hole.path : hole.poll))
      enter_call({.tick = hole.end, .call = call});
    has_found_nothing_ = hole.has_found_nothing || hole.poll != 0;
    if (hole.poll != 0) leave_call({.tick = hole.end});
  }

  void follow(const Event& event) {
    using enum layout::Event;
    if (event.kind == polls) {
      thread_->polling.add(event.polls);
      return;
    }
    thread_->polling.clear();
    if (event.kind == enter || event.kind == last_poll) enter_call(event);
    if (event.kind == leave) leave_call(event);
    if (event.kind == found_nothing) has_found_nothing_ = true;
    if (event.kind == failed) take_back();
    if (!thread_->last_mpi_call) return;
    if (event.kind == send || event.kind == post || event.kind == collective || event.kind == collective_start)
      open(event);
    if (event.kind == sent || event.kind == receive || event.kind == withdrawn || event.kind == collective_end)
      close(event);
  }

  void enter_call(const Event& event) {
    const Call& call = member_.process.calls.at(event.call);
    thread_->stack.push_back(&call);
    if (!call.is_mpi) return;
    thread_->last_mpi_call = &call;
    thread_->entered = event.tick;
    thread_->own.clear();
  }

  void leave_call(const Event& event) {
    if (thread_->stack.empty()) return;
    if (std::exchange(has_found_nothing_, false)) {
      const Time time = member_.process.clock.time_of(event.tick);
      thread_->polling.begin({thread_->stack.back(), time, time});
    } else {
      thread_->own.clear();
    }
    thread_->stack.pop_back();
  }

  void take_back() {
    const auto unsend = [&](const OpenOperation& operation) {
      if (operation.kind == Kind::send) --rank_.sent[operation.channel];
    };
    std::ranges::for_each(std::exchange(thread_->own, {}), unsend);
    const auto [first, last] = thread_->requests.equal_range(thread_->entered);
    std::for_each(first, last, [&](const auto& request) { unsend(request.second); });
    thread_->requests.erase(first, last);
  }

  void open(const Event& event) {
    const Call& call = *thread_->last_mpi_call;
    OpenOperation operation{.communicator = &communicator_of(event)};
    if (event.kind == layout::Event::send) {
      operation.channel = outward(event);
      operation.number = ++rank_.sent[operation.channel];
    } else if (event.kind == layout::Event::post) {
      operation.kind = call.name == "MPI_Probe" || call.name == "MPI_Iprobe" ? Kind::probe : Kind::receive;
      operation.channel = inward(event);
    } else {
      operation.kind = Kind::collective;
      operation.channel.tag = event.tag;
      operation.number = ++rank_.collectives[operation.communicator->id];
      operation.is_among_neighbours = operation.communicator->pattern_in(call).is_among_neighbours;
    }
    if (is_of_request(event, call)) {
      thread_->requests.emplace(thread_->entered, operation);
    } else {
      thread_->own.push_back(operation);
    }
  }

  void close(const Event& event) {
    using enum layout::Event;
    const std::uint64_t started = thread_->entered - event.ago;
    if (event.kind == receive) ++rank_.received[inward(event)];
    if (event.ago == 0 && !thread_->own.empty()) {
      thread_->own.clear();
      return;
    }
    Ending ending{started, Kind::send, outward(event)};
    if (event.kind == withdrawn && ending.take_from(thread_->requests)) {
      --rank_.sent[ending.channel];
      return;
    }
    if (event.kind == receive || event.kind == withdrawn) ending = {started, Kind::receive, inward(event)};
    if (event.kind == collective_end) ending = {started, Kind::collective, {.tag = event.tag}};
    if (!ending.take_from(thread_->requests)) of_other_threads_.push_back(ending);
  }

  const Member& member_;
  RankEnd rank_;
  ThreadEnd* thread_ = nullptr;
  bool has_found_nothing_ = false;
  std::vector<Ending> of_other_threads_;
};

}  // namespace

RankEnd RankEnd::of(const Member& member) {
  Follower follower(member);
  for (const Pause& pause : member.process.breaks) {
    for (const Skipped& skipped : pause.skipped) follower.count_skipped(skipped);
  }
  for (const std::uint32_t stream : member.process.file.thread_streams()) follower.follow_thread(stream);
  return follower.take();
}

}  // namespace ranksight::recording
