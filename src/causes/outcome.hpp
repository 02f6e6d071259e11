#pragma once

#include <tuple>
#include <vector>
#include "model/ids.hpp"

namespace ranksight {

// Of a replay. The waiting is that which is spared, against the recorded run.
struct Outcome {
  Time end = 0;
  std::vector<Int128> spared_by_rank;
  std::vector<Int128> spared_by_cause;  // by the rank that arrived last
  std::vector<Int128> spared_by_function;

  static auto members(auto& self) {
    return std::tie(self.end, self.spared_by_rank, self.spared_by_cause, self.spared_by_function);
  }
};

}  // namespace ranksight
