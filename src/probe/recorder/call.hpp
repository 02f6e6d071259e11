// One recorded call: its records, and the way into the real routine.
#pragma once

#include "probe/recorder/arguments.hpp"
#include "probe/recorder/state.hpp"

namespace ranksight::probe {

// Runs the real routine. An exception that passes through ends the thread's innermost open call.
[[gnu::noinline]] int pass_on_watched(const Invocation& invocation);

template <bool IsFortran>
class Call : public Arguments<IsFortran> {
 public:
  Call(Invocation& invocation, ProcessState& its_process, Stream& stream, ThreadState& thread)
      : Arguments<IsFortran>(invocation),
        process(its_process),
        invocation_(invocation),
        stream_(stream),
        thread_(thread) {}

  void enter(volatile Word& mark) {
    const std::uint32_t call = open(mark);
    if (is_written_) stream_.write(layout::Event::enter, stream_.advance(entered), call);
  }

  // Gives the journal's number for the call.
  std::uint32_t enter_poll(volatile Word& mark) {
    const std::uint32_t call = open(mark);
    if (is_written_ && depth_ == 0 && thread_.polls.is_going_on()) {
      thread_.polls.defer(call, entered);
    } else if (is_written_) {
      stream_.write(layout::Event::enter, stream_.advance(entered), call);
    }
    return call;
  }

  // Whether nothing of this poll is written so far.
  bool is_deferred() const { return is_written_ && thread_.polls.is_going_on(); }

  void leave_poll(int error, std::uint64_t question) {
    if (error != MPI_SUCCESS || has_found || !is_written_ || depth_ > 0) {
      leave(error);
    } else if (is_deferred()) {
      thread_.polls.count_failure(stream_, question);
      thread_.depth = 0;
    } else {
      write(layout::Event::found_nothing);
      leave(error);
      thread_.polls.begin(stream_, question,
                          [](Stream& stream) { static_cast<ThreadState*>(stream.recorder)->polls.end(stream); });
    }
  }

  void leave(int error) {
    if (error != MPI_SUCCESS && !has_taken_effect) write(layout::Event::failed);
    if (is_written_) stream_.write(layout::Event::leave, stream_.advance(ticks()));
    thread_.depth = std::min(thread_.depth, depth_);
  }

  // The error code.
  int pass_on() {
    const int error = this->error_of(pass_on_watched);
    if (thread_.depth != depth_ + 1 || thread_.open[depth_].serial != serial_) [[unlikely]] {
      settle_depth();
    }
    return error;
  }

  template <class... Numbers>
  void write(layout::Event event, Numbers... numbers) {
    if (is_written_) stream_.write(event, numbers...);
  }

  // For what another rank's call has to be matched with. Returns whether it is to be written.
  bool counts(layout::Event event, std::uint64_t communicator, std::uint64_t peer = 0, std::uint64_t tag = 0) {
    if (!is_written_) process.pauses.skip(event, communicator, peer, tag);
    return is_written_;
  }

  // Of its communicator or window; empty if that has none yet, which it has once MPI has accepted it.
  std::optional<std::uint32_t> known_number() const {
    return this->has('c') ? process.communicators.find(this->communicator())
                          : process.communicators.find_window(this->window());
  }

  std::uint32_t accepted_number() const {
    return this->has('c') ? process.communicators.of(this->communicator())
                          : process.communicators.of_window(this->window());
  }

  std::uint64_t bytes() const {
    const MPI_Count items = (this->has('n') ? this->count() : 1) * (this->has('P') ? this->number('P') : 1);
    return items <= 0 ? 0 : mpi.bytes_of(this->type(), items);
  }

  // The journal's number for its file.
  [[gnu::noinline]] std::uint32_t file_number() const {
    if (this->has('u')) return this->is_null('u') ? 0 : process.insight.number_of_file(this->file_name());
    if (this->has('H') && this->is_null('H')) return 0;
    return process.file_names.with(this->file(), [](std::uint32_t number) { return number; });
  }

  ProcessState& process;
  Ticks entered = 0;
  bool has_taken_effect = false;  // although it gives an error
  bool has_found = false;         // of a poll

 private:
  std::uint32_t open(volatile Word& mark) {
    is_written_ = !process.pauses.is_paused();
    depth_ = thread_.depth++;
    mark = serial_ = ++thread_.serial;
    thread_.open[depth_] = {&mark, serial_, invocation_.routine, IsFortran, is_written_};
    const MpiRoutine& routine = *invocation_.routine;
    const CallOrigin origin{routine.name, invocation_.return_address, invocation_.words,
                            routine.uses_file ? file_number() : 0};
    const std::uint32_t call = is_written_ ? thread_.calls.number_of(origin, process.insight) : 0;
    entered = std::max(ticks(), stream_.latest);
    return call;
  }

  // A call within this one was left by a long jump. Or this one was itself taken for gone, on a thread that switches
  // between stacks.
  [[gnu::noinline]] void settle_depth() {
    if (thread_.depth > depth_ && thread_.open[depth_].serial == serial_) {
      while (thread_.depth > depth_ + 1) thread_.abandon(stream_);
    } else {
      is_written_ = false;
      depth_ = thread_.depth;
    }
  }

  Invocation& invocation_;
  Stream& stream_;
  ThreadState& thread_;
  std::size_t depth_ = 0;
  Word serial_ = 0;
  bool is_written_ = false;
};

}  // namespace ranksight::probe
