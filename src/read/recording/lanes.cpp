#include "read/recording/lanes.hpp"

#include "read/flaws.hpp"
#include "read/recording/call_rows.hpp"
#include "read/recording/call_walker.hpp"

namespace ranksight::recording {
namespace {

class GapSurvey final : public CallListener {
 public:
  explicit GapSurvey(GapFilling& filling) : filling_(filling) {}

  void gap(const GapKind& kind, const Window& time) override { filling_.note(kind, time); }

 private:
  GapFilling& filling_;
};

class CallWriter final : public CallListener {
 public:
  CallWriter(const RecordedThread& thread, const RunFacts& run, GapFilling* filling, Reading& reading)
      : process_(thread.member->process),
        is_main_(thread.stream == layout::main_thread_stream),
        reading_(reading),
        writer_(reading, thread.lane),
        rows_(*thread.member, run.series, reading.trace, writer_),
        grafter_(run.stacks, reading.trace),
        filling_(filling) {}

  void gap(const GapKind& kind, const Window& time) override {
    writer_.cover(time.begin);
    writer_.cover(time.end);
    if (!filling_) {
      writer_.show(time.begin, base());
      return;
    }
    filling_->fill(kind, time, [&](Time begin, GapFilling::Part part, const Sample* sample, const Sample* next) {
      writer_.show(
          begin, part == GapFilling::Part::unseen ? unseen_between(sample, next, kind) : seen_in(*sample, part, kind));
    });
    if (!kind.after) writer_.show(time.end, base());
  }

  void enter(const Call& call, std::uint64_t tick, Time time, bool resumes) override {
    writer_.show(time, open_.empty() ? grafter_.context_of(ContextId::idle, stack_of(&call)) : base());
    const bool is_within_timers = is_in_gap() && call.is_timer();
    resumes ? writer_.reenter(time, call.function) : writer_.enter(time, call.function);
    open_.push_back({rows_.open(call, tick, time, resumes), writer_.context(), is_within_timers});
  }

  void leave(Time latest, Time time) override {
    writer_.show(time, base());
    rows_.close(open_.back().rows, latest, time);
    writer_.leave(left_ = time);
    open_.pop_back();
  }

  void interrupt(Time time) override {
    writer_.show(time, base());
    rows_.interrupt(open_.back().rows, time);
    writer_.interrupt(time);
    open_.pop_back();
  }

  void never_ends(Time latest) override { rows_.unmatch_collective(open_.back().rows, latest); }

  void record(const Event& event, Time latest) override {
    event.kind == layout::Event::failed ? rows_.fail(open_.back().rows, latest)
                                        : rows_.add(event, open_.back().rows, latest);
  }

  void note(std::string_view text, Time time) override {
    const Annotation note{.begin = time, .end = time, .kind = AnnotationKind::instant, .name = text};
    writer_.cover(time);
    if (reading_.needs.annotations) writer_.annotate({&note, 1});
  }

  void hole(const Window& time) override {
    Trace& trace = reading_.trace;
    writer_.show(time.begin, trace.contexts.child(ContextId::idle, trace.functions.intern(summed_name)));
    writer_.show(left_ = time.end, ContextId::idle);
  }

  void take_site_of(const Call& call) override { open_.back().rows.call = &call; }
  void count_from(std::uint64_t tick) override { open_.back().rows.tick = tick; }

  // Returns how many transfers had no known peer.
  std::uint64_t finish() {
    writer_.show(left_, ContextId::idle);
    writer_.finish();
    return rows_.unknown_peers();
  }

 private:
  struct Open {
    CallRows::OpenCall rows;
    ContextId context;
    bool is_within_timers;
  };

  bool is_in_gap() const { return open_.empty() || open_.back().is_within_timers; }
  ContextId base() const { return open_.empty() ? ContextId::idle : open_.back().context; }
  static ContextId stack_of(const Call* call) { return call ? call->stack : ContextId::idle; }

  // A stack that could not be followed to its end lies within what the calls on both sides share.
  ContextId seen_in(const Sample& sample, GapFilling::Part part, const GapKind& kind) {
    const Stack& stack = process_.frames[sample.frame].stack;
    const ContextId outer =
        stack.is_whole ? ContextId::idle : grafter_.shared_by(stack_of(kind.before), stack_of(kind.after));
    const ContextId context = grafter_.context_of(grafter_.context_of(base(), outer), stack.node);
    return part == GapFilling::Part::without_core ? grafter_.starved_in(context) : context;
  }

  // A main thread that is off its core around a parallel region sleeps at the barrier.
  ContextId unseen_between(const Sample* before, const Sample* after, const GapKind& kind) {
    for (const Sample* sample : {before, after}) {
      if (is_main_ && sample && process_.frames[sample->frame].stack.is_in_team)
        return grafter_.waiting_in(seen_in(*sample, GapFilling::Part::on_core, kind));
    }
    return base();
  }

  const Process& process_;
  bool is_main_;
  Reading& reading_;
  LaneWriter writer_;
  CallRows rows_;
  Grafter grafter_;
  GapFilling* filling_;
  std::vector<Open> open_;
  Time left_ = 0;  // the latest call
};

}  // namespace

void write_events(const RecordedThread& thread, const RunFacts& run, Reading& reading) {
  const Process& process = thread.member->process;
  bool is_damaged = false;
  const std::vector<Sample> samples = samples_of(process, thread.stream, &is_damaged);
  Extent seen;
  if (!samples.empty())
    seen.cover({std::max(process.start, samples.front().time - layout::sampling_period), samples.back().time});
  if (process.is_plain && thread.stream == layout::main_thread_stream)
    seen.cover({process.start, process.clock.last_known()});
  GapFilling filling(samples);
  if (!samples.empty()) {
    GapSurvey survey(filling);
    walk_calls(process, thread.stream, seen, run.end, survey);
    filling.close();
  }
  CallWriter writer(thread, run, samples.empty() ? nullptr : &filling, reading);
  is_damaged = walk_calls(process, thread.stream, seen, run.end, writer) || is_damaged;
  const std::uint64_t unknown_peers = writer.finish();
  const Place place = reading.trace.lanes.place(thread.lane);
  constexpr Flaw damaged_lane{"damaged_record", "lane", "damaged; all before the damage is kept"};
  if (is_damaged) reading.trace.diagnostics.note(damaged_lane, place);
  reading.trace.diagnostics.note(flaws::unknown_peer, place, unknown_peers);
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
