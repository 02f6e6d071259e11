#pragma once

#include <tuple>
#include <vector>

#include "model/ids.hpp"

namespace ranksight {

// Of a replay.
struct Outcome {
  Time end = 0;               // when the last chosen rank has finished
  std::vector<Time> removed;  // by rank: the work that was taken out

  // The waiting that is spared, against the recorded run.
  std::vector<Int128> spared_by_cause;  // by the rank that arrived last
  std::vector<Int128> spared_by_function;

  static auto members(auto& self) {
    return std::tie(self.end, self.removed, self.spared_by_cause, self.spared_by_function);
  }
};

}  // namespace ranksight
