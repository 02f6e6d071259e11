#include "read/recording/call_walker.hpp"

namespace ranksight::recording {
namespace {

class CallWalker {
 public:
  CallWalker(const Process& process, const Extent& seen, CallListener& listener)
      : process_(process),
        seen_(seen),
        listener_(listener),
        polling_(process),
        gap_begin_(seen.empty() ? time_limit : seen.first) {}

  void add(const Event& event) {
    using enum layout::Event;
    if (event.kind == polls) {
      polling_.add(event.polls);
    } else if (event.kind == last_poll) {
      add_last_poll(event);
    } else {
      if (polling_.is_going_on()) end_polling(false, 0);
      add_plain(event);
    }
  }

  void pass(const Hole& hole, const StreamSums& sums) {
    if (polling_.is_going_on()) write_polls(polling_.lay_out({}, false));
    const Time begin = now_ = std::max({now_, polled_until_, process_.clock.time_of(hole.begin)});
    end_gap(nullptr, false, begin);
    for (; !open_.empty(); open_.pop_back()) listener_.interrupt(begin);
    gap_begin_ = polled_until_ = now_ = std::max(begin, process_.clock.time_of(hole.end));
    listener_.hole({begin, now_});
    for (const std::uint64_t call : sums.calls_on(hole.poll == 0 ? hole.path : hole.poll))
      enter(process_.calls.at(call), hole.end, now_, true);
    has_found_nothing_ = hole.has_found_nothing;
    if (hole.poll != 0) polling_.begin({open_.back().call, now_, now_});
  }

  void finish(Time job_end) {
    if (polling_.is_going_on()) end_polling(polling_.lasts_until(job_end), job_end);
    Time end = process_.is_cut_off() || process_.file.is_closed() ? now_ : std::max(now_, job_end);
    if (is_in_gap() && !seen_.empty() && (!process_.is_cut_off() || process_.is_plain)) end = std::max(end, seen_.last);
    if (open_.empty() && !seen_.empty()) end_gap(nullptr, false, std::min(end, seen_.last));
    while (!open_.empty()) {
      listener_.never_ends(now_);
      leave(end);
    }
  }

 private:
  struct Open {
    const Call* call;
    Time entered;
    bool is_within_timers;  // alone, and a timer's itself
  };

  void add_plain(const Event& event) {
    if (event.kind == layout::Event::enter) {
      enter(process_.calls.at(event.call), event.tick, time_of(event));
    } else if (event.kind == layout::Event::note) {
      listener_.note(event.text, now_ = time_of(event));
    } else if (open_.empty() || event.kind == layout::Event::sample) {
      throw Malformed("a record lies outside any call");
    } else if (event.kind == layout::Event::found_nothing) {
      has_found_nothing_ = true;
    } else if (event.kind == layout::Event::leave && std::exchange(has_found_nothing_, false)) {
      polling_.begin({open_.back().call, open_.back().entered, time_of(event)});  // the call stays open meanwhile
    } else if (event.kind == layout::Event::leave) {
      leave(time_of(event));
    } else {
      listener_.record(event, now_);
    }
  }

  // A run's sums are outside the count of ticks, which keeps all other records in order.
  Time time_of(const Event& event) const { return std::max(polled_until_, process_.clock.time_of(event.tick)); }

  bool is_in_gap() const { return open_.empty() || open_.back().is_within_timers; }

  void end_gap(const Call* call, bool ends, Time time) {
    if (is_in_gap() && time > gap_begin_) listener_.gap({last_call_, last_ends_, call, ends}, {gap_begin_, time});
    std::tie(last_call_, last_ends_, gap_begin_) = std::tuple(call, ends, time);
  }

  void enter(const Call& call, std::uint64_t tick, Time time, bool resumes = false) {
    end_gap(&call, false, now_ = time);
    open_.push_back({&call, time, is_in_gap() && call.is_timer()});
    listener_.enter(call, tick, time, resumes);
  }

  void leave(Time time) {
    end_gap(open_.back().call, true, time);
    listener_.leave(std::exchange(now_, time), time);
    open_.pop_back();
  }

  // Leaves the last of them open, and gives its end.
  Time write_polls(std::span<const PollCall> calls) {
    listener_.take_site_of(*calls.front().call);
    for (std::size_t at = 1; at < calls.size(); ++at) {
      leave(calls[at - 1].end);
      enter(*calls[at].call, 0, calls[at].begin);
    }
    polling_.clear();
    return polled_until_ = calls.back().end;
  }

  void end_polling(bool is_endless, Time job_end) {
    const Time end = write_polls(polling_.lay_out({}, is_endless));
    leave(is_endless ? std::max(end, job_end) : end);
  }

  void add_last_poll(const Event& event) {
    if (!polling_.is_going_on()) throw Malformed("the last poll of a run follows no poll");
    const Time time = std::max(polling_.last_time(), time_of(event));
    write_polls(polling_.lay_out(PollCall{&process_.calls.at(event.call), time, time}, false));
    listener_.count_from(event.tick);
    now_ = time;
  }

  const Process& process_;
  Extent seen_;
  CallListener& listener_;
  PollingRun polling_;
  std::vector<Open> open_;
  bool has_found_nothing_ = false;  // of the innermost call
  Time now_ = 0;
  Time polled_until_ = 0;
  const Call* last_call_ = nullptr;  // that has begun or ended
  bool last_ends_ = false;
  Time gap_begin_;
};

}  // namespace

bool walk_calls(const Process& process, std::uint32_t stream, const Extent& seen, Time job_end,
                CallListener& listener) {
  CallWalker walker(process, seen, listener);
  bool is_damaged = false;
  try {
    process.file.for_each_event(
        stream, [&](const Event& event) { walker.add(event); },
        [&](const Hole& hole, const StreamSums& sums) { walker.pass(hole, sums); });
  } catch (const Malformed&) {
    is_damaged = !process.file.is_cut();
  } catch (const std::out_of_range&) {
    // Definitions are missing from a recording that stopped, or that grew while it was read.
    is_damaged = process.file.is_closed() && !process.is_cut_off();
  }
  walker.finish(job_end);
  return is_damaged;
}

}  // namespace ranksight::recording
