#pragma once

#include <vector>

#include "analysis/occurrences.hpp"
#include "base/workspace.hpp"
#include "model/tally.hpp"
#include "store/index.hpp"

namespace ranksight {

struct FindQuestion {
  std::vector<FunctionId> functions{};
  Selection selection{};
  Window window{};       // in the run's time
  std::size_t most = 0;  // to list; all are counted
};

// Times are the run's.
struct Occurrences {
  std::vector<Occurrence> earliest;  // by begin, then lane, the longest first
  Tally lengths;
  Occurrence longest;

  void add(const Occurrence& occurrence);
  void merge(const Occurrences& other);
};

// Throws UsageError if the list would not fit in memory.
Occurrences find_occurrences(const Index& index, const Clocks& clocks, const FindQuestion& question,
                             const Workspace& workspace);

}  // namespace ranksight
