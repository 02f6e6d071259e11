#include "read/recording/lanes.hpp"

#include "read/flaws.hpp"
#include "read/recording/call_rows.hpp"
#include "read/recording/polling.hpp"

namespace ranksight::recording {
namespace {

class EventWriter {
 public:
  EventWriter(const Member& member, const Series& series, LaneId lane, Reading& reading)
      : process_(member.process),
        lane_(lane),
        reading_(reading),
        writer_(reading, lane),
        rows_(member, series, reading.trace, writer_),
        polling_(member.process) {}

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

  void finish(Time job_end) {
    if (polling_.is_going_on()) end_polling(polling_.lasts_until(job_end), job_end);
    const Time end = process_.is_cut_off() || process_.file.is_closed() ? now_ : std::max(now_, job_end);
    while (!open_.empty()) {
      rows_.unmatch_collective(open_.back(), now_);
      leave(end);
    }
    writer_.finish();
    reading_.trace.diagnostics.note(flaws::unknown_peer, reading_.trace.lanes.place(lane_), rows_.unknown_peers());
  }

 private:
  void add_plain(const Event& event) {
    if (event.kind == layout::Event::enter) {
      enter(process_.calls.at(event.call), event.tick, time_of(event));
    } else if (event.kind == layout::Event::note) {
      now_ = time_of(event);
      const Annotation note{.begin = now_, .end = now_, .kind = AnnotationKind::instant, .name = event.text};
      writer_.cover(now_);
      if (reading_.needs.annotations) writer_.annotate({&note, 1});
    } else if (open_.empty()) {
      throw Malformed("a record lies outside any call");
    } else if (event.kind == layout::Event::found_nothing) {
      has_found_nothing_ = true;
    } else if (event.kind == layout::Event::leave && std::exchange(has_found_nothing_, false)) {
      polling_.begin({open_.back().call, open_.back().entered, time_of(event)});  // the call stays open meanwhile
    } else if (event.kind == layout::Event::leave) {
      leave(time_of(event));
    } else if (event.kind == layout::Event::failed) {
      rows_.fail(open_.back(), now_);
    } else {
      rows_.add(event, open_.back(), now_);
    }
  }

  // A run's sums are outside the count of ticks, which keeps all other records in order.
  Time time_of(const Event& event) const { return std::max(polled_until_, process_.clock.time_of(event.tick)); }

  void enter(const Call& call, std::uint64_t tick, Time time) {
    now_ = time;
    open_.push_back(rows_.open(call, tick, time));
    writer_.enter(time, call.function);
  }

  void leave(Time time) {
    rows_.close(open_.back(), now_, time);
    writer_.leave(now_ = time);
    open_.pop_back();
  }

  // Leaves the last of them open, and gives its end.
  Time write_polls(std::span<const PollCall> calls) {
    open_.back().call = calls.front().call;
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
    open_.back().tick = event.tick;
    now_ = time;
  }

  const Process& process_;
  LaneId lane_;
  Reading& reading_;
  LaneWriter writer_;
  CallRows rows_;
  PollingRun polling_;
  std::vector<CallRows::OpenCall> open_;
  bool has_found_nothing_ = false;  // of the innermost call
  Time now_ = 0;
  Time polled_until_ = 0;
};

}  // namespace

void write_events(const Member& member, const Series& series, std::uint32_t stream, LaneId lane, Time job_end,
                  Reading& reading) {
  const Process& process = member.process;
  EventWriter writer(member, series, lane, reading);
  bool is_damaged = false;
  try {
    process.file.for_each_event(stream, [&](const Event& event) { writer.add(event); });
  } catch (const Malformed&) {
    is_damaged = !process.file.is_cut();
  } catch (const std::out_of_range&) {
    // Definitions are missing from a recording that stopped, or that grew while it was read.
    is_damaged = process.file.is_closed() && !process.is_cut_off();
  }
  constexpr Flaw damaged_lane{"damaged_record", "lane", "damaged; all before the damage is kept"};
  if (is_damaged) reading.trace.diagnostics.note(damaged_lane, reading.trace.lanes.place(lane));
  writer.finish(job_end);
}

void write_totals(const Process& process, const ThreadTotals& totals, LaneId lane, Reading& reading) {
  std::vector<std::vector<std::size_t>> children(totals.paths.size() + 1);
  for (std::size_t path = totals.paths.size(); path > 0; --path)
    children[totals.paths[path - 1].parent].push_back(path);
  LaneWriter writer(reading, lane);
  Time now = process.clock.time_of(totals.first_tick);
  writer.cover(now);
  for (std::vector<std::size_t> stack = {0}; stack.size() > 1 || !children[0].empty();) {
    if (std::vector<std::size_t>& left = children[stack.back()]; !left.empty()) {
      const PathTotals& path = totals.paths[stack.emplace_back(left.back()) - 1];
      left.pop_back();
      writer.enter(now, process.calls[path.call].function);
      now = std::min(now + path.wall, time_limit);
    } else {
      writer.leave(now);
      stack.pop_back();
    }
  }
  writer.cover(process.clock.time_of(totals.last_tick));
  writer.finish();
}

}  // namespace ranksight::recording
