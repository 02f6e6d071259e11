// The work that a main thread does between its recorded calls.
#pragma once

#include <span>

#include "model/sink.hpp"
#include "model/trace.hpp"

namespace ranksight {

// Whether tables name that work: in a recording, and where some call that communicates has no recorded caller. In
// other traces the program's own functions are recorded, and a thread that is in none of them may well be idle.
bool shows_gaps(const Trace& trace);

// What stands for it in a table. It is in no FunctionTable.
const Function& gap_function();

// How much of `within` the rising `pauses` leave.
Time unpaused_time(std::span<const Window> pauses, const Window& within);

// How long the lane is recorded within a window of its own clock: from its first record to its last, without pauses.
// It is 0 for any but a main thread.
Time watched_time(const Trace& trace, LaneId lane, const Window& window);

// Totals do not tell which part of their time lies in a pause, so this asks for every step of a run that has one.
class StepsIfPaused final : public Consumer {
 public:
  StepsIfPaused(Consumer& inner, const Trace& trace) : inner_(inner), trace_(trace) {}

  Needs needs() const override;
  Sink& local() override { return inner_.local(); }

 private:
  Consumer& inner_;
  const Trace& trace_;
};

}  // namespace ranksight
