#pragma once

#include <optional>
#include <vector>

#include "read/reading.hpp"

namespace ranksight {

// Turns the records of one lane, in time order, into batches for the sink. It repairs what is unbalanced and counts
// the repairs. A worker writes one lane at a time, after the lane table is sealed; times must be valid.
class LaneWriter {
 public:
  LaneWriter(Reading& reading, LaneId lane);

  void enter(Time time, FunctionId function) { push(settle(time), function, StepKind::enter); }

  // Ends the innermost call, of which there must be one.
  void leave(Time time) {
    time = settle(time);
    if (frames_.back().collective != Collective::none) end_collective(time);
    pop(time);
  }

  // Ends the innermost call of `function`. Calls that it made and that are still open go on without it.
  void leave(Time time, FunctionId function) {
    if (!frames_.empty() && frames_.back().function == function) {
      leave(time);
    } else {
      leave_misnested(time, function);
    }
  }

  // Takes the innermost call off the stack at `time`, although it runs until `end`.
  void cut(Time time, Time end);

  // For a sampled lane, which has no calls.
  void sample(Time time, ContextId context) { add_step({settle(time), context, StepKind::sample}); }

  // For a lane that has both: the stack is seen to be `context`, which continues that of the open calls.
  void show(Time time, ContextId context) {
    if (context != context_) sample(time, context_ = context);
  }

  // A call that was counted when it began, and that the lane has not shown for a while.
  void reenter(Time time, FunctionId function) {
    push(settle(time), function, StepKind::sample);
    frames_.back().collective = Collective::none;
  }

  // The lane stops showing the innermost call. If that is a collective, its record may be elsewhere.
  void interrupt(Time time) {
    if (held_.empty() || held_.back().first != context_) frames_.back().collective = Collective::none;
    leave(time);
  }

  // Sets its lane, context and step. A barrier or collective that is recorded inside a call of that kind takes the
  // call's times; a call of that kind without such a record gets one made for it.
  void transfer(Transfer transfer);

  // At any point before `finish`.
  void annotate(std::span<const Annotation> annotations) { sink_.add({.annotations = annotations}); }

  // A record that the model does not keep still counts for the span.
  void cover(Time time) { extent_.cover(time); }

  std::size_t depth() const { return frames_.size(); }
  ContextId context() const { return context_; }

  // Ends the open calls at the lane's last time, and the lane.
  void finish();

 private:
  static constexpr std::size_t batch_size = 2048;

  struct Frame {
    Time begin;
    FunctionId function;
    ContextId caller;
    Collective collective;
  };

  Time settle(Time time) {
    if (time < now_) [[unlikely]] {
      ++reversed_;
      return now_;
    }
    return now_ = time;
  }

  void push(Time time, FunctionId function, StepKind kind) {
    const auto found = scratch_.callees.find(pack(raw(context_), raw(function)));
    const LaneScratch::Callee callee = found == scratch_.callees.end() ? meet(function) : found->second;
    frames_.push_back({time, function, context_, callee.collective});
    add_step({time, context_ = callee.context, kind});
  }

  void pop(Time time) {
    context_ = frames_.back().caller;
    frames_.pop_back();
    add_step({time, context_, StepKind::leave});
  }

  void add_step(const Step& step) {
    *next_step_++ = step;
    if (next_step_ == steps_end_) flush();
  }

  LaneScratch::Callee meet(FunctionId function);
  void leave_misnested(Time time, FunctionId function);
  std::optional<Transfer> take_held();
  void end_collective(Time time);
  void emit(Transfer transfer);
  void flush();

  Reading& reading_;
  LaneScratch& scratch_;
  Sink& sink_;
  LaneId lane_;
  Step* next_step_;
  Step* steps_end_;
  std::uint64_t steps_flushed_ = 0;
  std::vector<Frame> frames_;
  ContextId context_ = ContextId::idle;
  Time now_ = -time_limit;
  Extent extent_;
  std::vector<std::pair<ContextId, Transfer>> held_;  // records of collectives whose calls are still open
  std::uint64_t reversed_ = 0;
  std::uint64_t overlaps_ = 0;
  std::uint64_t stray_ends_ = 0;
};

}  // namespace ranksight
