#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "store/stored_lane.hpp"

namespace ranksight {

// A call, or in a sampled trace an unbroken stretch on the stack.
struct Occurrence {
  LaneId lane{};
  FunctionId function = FunctionId::idle;
  Time begin = 0;
  Time end = 0;
};

// Finds the occurrences of some functions. Threads may walk different lanes at once.
class OccurrenceFinder {
 public:
  // With a `path` of names, only those that are called by way of it, which ends with their own.
  OccurrenceFinder(const Trace& trace, std::span<const FunctionId> functions, std::span<const std::string> path = {});

  // Visits, in no particular order, the calls that begin in a window of the lane's own clock, or the stretches that
  // reach into it, clipped to it. Blocks in which a summary shows nothing to begin or end are not read.
  void walk(const StoredLane& lane, const Window& window, const std::function<void(const Occurrence&)>& visit) const;

 private:
  class Walk;

  const Trace& trace_;
  std::vector<ContextId> nearest_;  // by context: the innermost of it and its callers that is an occurrence, else idle
};

}  // namespace ranksight
