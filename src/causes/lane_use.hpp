// Where some lanes of a rank spend their judged time.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "base/sparse_sums.hpp"
#include "causes/spells.hpp"

namespace ranksight {

struct FunctionUse {
  FunctionId function = FunctionId::idle;
  std::uint64_t calls = 0;
  Time inclusive = 0;
  Time work = 0;        // exclusive: computing and I/O
  Time threading = 0;   // exclusive
  Time blind = 0;       // in it and all that it calls, where it is the call that may wait
  Time sampled = 0;     // the work that it answers for, by samples
  Time formatting = 0;  // the same of turning numbers into text, and back
};

struct LaneUse {
  std::vector<FunctionUse> functions;  // by id
  UseTimes times;

  static auto members(auto& self) { return std::tie(self.functions, self.times); }
};

// One for each thread that uses it.
class LaneUseMeter {
 public:
  LaneUse measure(const Scope& scope, const WaitStates& waits, std::span<const LaneId> lanes);

 private:
  struct PathUseSum {
    Time time = 0;
    Time below = 0;
    Time own = 0;  // in which it has the use of its context
    std::uint64_t calls = 0;
  };

  std::vector<FunctionUse> sum_paths(const Scope& scope);

  SparseSums<PathUseSum> paths_;
  SparseSums<FunctionUse> functions_;
};

}  // namespace ranksight
