// Makes calls of one thread's records: a run of polls becomes a few, and a hole interrupts those that are open.
#pragma once

#include "read/recording/gap_filling.hpp"
#include "read/recording/polling.hpp"

namespace ranksight::recording {

// All but `gap`, `enter` and `hole` are about the innermost open call.
class CallListener {
 public:
  virtual ~CallListener() = default;

  // No call is open but those of timers.
  virtual void gap(const GapKind& kind, const Window& time) = 0;

  virtual void enter(const Call& /*call*/, std::uint64_t /*tick*/, Time /*time*/, bool /*resumes*/) {}
  virtual void leave(Time /*latest*/, Time /*time*/) {}
  virtual void interrupt(Time /*time*/) {}
  virtual void never_ends(Time /*latest*/) {}
  virtual void record(const Event& /*event*/, Time /*latest*/) {}
  virtual void note(std::string_view /*text*/, Time /*time*/) {}
  virtual void hole(const Window& /*time*/) {}

  // It stands for polls, of which this is the last.
  virtual void take_site_of(const Call& /*call*/) {}
  virtual void count_from(std::uint64_t /*tick*/) {}
};

// Returns whether the stream is damaged; all before the damage is told. `seen` is when the thread is known to run apart
// from its records.
bool walk_calls(const Process& process, std::uint32_t stream, const Extent& seen, Time job_end, CallListener& listener);

}  // namespace ranksight::recording
