// Turns the frames of a run's processes into stacks of functions, as a user knows them.
#pragma once

#include "base/hash_map.hpp"
#include "model/recorded.hpp"
#include "read/recording/process.hpp"

namespace ranksight::recording {

struct RunStacks {
  // It sets each frame's stack, and each call's function and site. `samples` are their time, by process and frame.
  RunStacks(std::span<Process> processes, std::span<const std::vector<std::uint64_t>> samples, Trace& trace);

  CallTree tree;
  FunctionId starved = FunctionId::idle;
  FunctionId team_wait = FunctionId::idle;
  std::vector<LineTime> lines;
  std::map<std::string, Time, std::less<>> source_files;
};

// Finds the trace's context for a stack that is seen within some calls of timers. One for each thread that uses it.
class Grafter {
 public:
  Grafter(const RunStacks& stacks, Trace& trace) : stacks_(stacks), trace_(trace) {}

  // A timer stands for the function of its name, and for all outside that.
  ContextId context_of(ContextId timers, ContextId stack);

  ContextId starved_in(ContextId context) { return child(context, stacks_.starved); }

  // Where a thread that is seen in `context` waits for the others of its team.
  ContextId waiting_in(ContextId context);

  // The stack that both continue.
  ContextId shared_by(ContextId one, ContextId other) const;

 private:
  ContextId child(ContextId parent, FunctionId function);

  const RunStacks& stacks_;
  Trace& trace_;
  IntegerMap<ContextId> contexts_;
  IntegerMap<ContextId> children_;
};

}  // namespace ranksight::recording
