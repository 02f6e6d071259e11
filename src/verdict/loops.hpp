#pragma once

#include <list>

#include "causes/accounts.hpp"
#include "verdict/evidence/evidence.hpp"
#include "verdict/work_walker.hpp"

namespace ranksight {

// Finds the loops of a run, and the suspects in each.
class LoopFinder {
 public:
  // `step` names the function that marks the iterations; if empty it is looked for.
  LoopFinder(const WorkSource& main_threads, const Pricer& pricer, std::vector<LaneUse> uses, const std::string& step);

  const WorkTable& main_loop() const { return walkers_.front().walker.table(); }

  // Takes out of each rank what it has more than the mean, in each step of the main loop.
  std::vector<Relief> even_work() const;

  // They refer to this object.
  std::vector<Loop> loops(const Judged& judged, const std::optional<Outcome>& on_ideal_network) const;

 private:
  struct Walked {
    WorkWalker walker;
    std::vector<FunctionId> of_later_loop{};
  };

  const Scope& scope_;
  const Pricer& pricer_;
  std::list<Walked> walkers_;
};

}  // namespace ranksight
