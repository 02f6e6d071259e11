#include "read/recording/lanes.hpp"

#include "read/flaws.hpp"
#include "read/lane_writer.hpp"

namespace ranksight::recording {
namespace {

class EventWriter {
 public:
  EventWriter(const Member& member, const Series& series, LaneId lane, Reading& reading)
      : member_(member),
        process_(member.process),
        series_(series, member),
        lane_(lane),
        reading_(reading),
        writer_(reading, lane) {}

  void add(const Event& event) {
    if (event.kind == layout::Event::enter) {
      now_ = process_.clock.time_of(event.tick);
      open_.push_back({&process_.calls.at(event.call), event.tick, now_, starts_.size(), completions_.size()});
      writer_.enter(now_, open_.back().call->function);
    } else if (event.kind == layout::Event::note) {
      now_ = process_.clock.time_of(event.tick);
      const Annotation note{.begin = now_, .end = now_, .kind = AnnotationKind::instant, .name = event.text};
      writer_.cover(now_);
      if (reading_.needs.annotations) writer_.annotate({&note, 1});
    } else if (open_.empty()) {
      throw Malformed("a record lies outside any call");
    } else if (event.kind == layout::Event::leave) {
      leave(process_.clock.time_of(event.tick));
    } else if (event.kind == layout::Event::failed) {
      starts_.resize(open_.back().first_start);
      unmatch_collective();
    } else if (event.kind != layout::Event::post) {
      add_transfer(event);
    }
  }

  void finish(Time job_end) {
    const Time end = process_.is_cut_off() || process_.file.is_closed() ? now_ : std::max(now_, job_end);
    while (!open_.empty()) {
      unmatch_collective();
      leave(end);
    }
    writer_.finish();
    reading_.trace.diagnostics.note(flaws::unknown_peer, reading_.trace.lanes.place(lane_), unknown_peers_);
  }

 private:
  struct OpenCall {
    const Call* call;
    std::uint64_t tick;
    Time entered;
    std::size_t first_start;
    std::size_t first_completion;
  };

  // A collective that has not ended well says nothing of when the others came. Its record may be missing too, and
  // the call would then be matched by its name.
  void unmatch_collective() {
    const Call* const call = open_.back().call;
    const std::size_t first = open_.back().first_completion;
    const Collective kind = reading_.trace.functions[call->function].role.collective;
    if (first == completions_.size() && kind != Collective::none) {
      completions_.push_back({.time = now_,
                              .began = now_,
                              .site = call->site,
                              .operation = kind == Collective::barrier ? Operation::barrier : Operation::collective,
                              .collective = kind});
    }
    for (Transfer& transfer : std::span(completions_).subspan(first)) {
      if (transfer.collective != Collective::none) transfer.collective = Collective::other;
    }
  }

  // Those of a call that held others come after them, since a lane's records are in order.
  void write_starts() {
    for (Transfer& transfer : std::span(starts_).subspan(open_.back().first_start)) {
      unknown_peers_ += transfer.peer == no_rank ? 1 : 0;
      transfer.time = std::max(transfer.time, now_);
      writer_.transfer(transfer);
    }
    starts_.resize(open_.back().first_start);
  }

  void leave(Time time) {
    write_starts();
    now_ = time;
    for (Transfer& transfer : std::span(completions_).subspan(open_.back().first_completion)) {
      transfer.time = std::max(transfer.time, time);
      writer_.transfer(transfer);
    }
    completions_.resize(open_.back().first_completion);
    writer_.leave(time);
    open_.pop_back();
  }

  void add_transfer(const Event& event) {
    using enum layout::Event;
    const Communicator& communicator = member_.communicators.at(event.communicator);
    const OpenCall& open = open_.back();
    Transfer transfer{
        .time = now_,
        .began = event.ago == 0 ? open.entered : std::min(open.entered, process_.clock.time_of(open.tick - event.ago)),
        .bytes = event.bytes,
        .tag = event.tag,
        .site = open_.back().call->site,
        .peer = communicator.world_rank(event.peer),
        .communicator = series_.communicator_of(event, communicator.id)};
    if (event.kind == put || event.kind == get)
      transfer.operation = event.kind == put ? Operation::put : Operation::get;
    if (event.kind == sent) transfer.operation = Operation::send_complete;
    if (event.kind == receive) transfer.operation = Operation::receive;
    if (event.kind == collective) {
      // In one that has no kind of its own, such as making a communicator, each rank waits for all.
      const Collective kind = reading_.trace.functions[open_.back().call->function].role.collective;
      transfer.operation = kind == Collective::barrier ? Operation::barrier : Operation::collective;
      transfer.collective = kind == Collective::none ? Collective::all_to_all : kind;
      if (communicator.is_inter) transfer.collective = Collective::other;
    }
    (transfer.completes() ? completions_ : starts_).push_back(transfer);
  }

  const Member& member_;
  const Process& process_;
  Series::Cursor series_;
  LaneId lane_;
  Reading& reading_;
  LaneWriter writer_;
  std::vector<OpenCall> open_;
  std::vector<Transfer> starts_;       // held until it is known that their call has not failed
  std::vector<Transfer> completions_;  // they take the time of their call's end
  Time now_ = 0;
  std::uint64_t unknown_peers_ = 0;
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
