#pragma once

#include <list>
#include "causes/replay.hpp"
#include "verdict/evidence/evidence.hpp"
#include "verdict/work_walker.hpp"

namespace ranksight {

// Finds the loops of a run, and the suspects in each.
class LoopFinder {
 public:
  // `step` names the function that marks the iterations; if empty it is looked for.
  LoopFinder(const Scope& scope, const Replay& replay, const std::vector<LaneUse>& main_threads, bool compares_gpus,
             const std::string& step);

  const WorkTable& main_loop() const { return walkers_.front().first.table(); }

  // They refer to this object.
  std::vector<Loop> loops(const Judged& judged) const;

 private:
  const Scope& scope_;
  const Replay& replay_;
  std::list<std::pair<WorkWalker, std::vector<FunctionId>>> walkers_;  // each with the functions of a later loop
};

}  // namespace ranksight
