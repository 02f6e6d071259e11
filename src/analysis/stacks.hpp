// What every lane is doing at one time.
#pragma once

#include <string>
#include <vector>

#include "store/index.hpp"

namespace ranksight {

// What the input says of a call beyond its name.
struct CallDetails {
  std::string name;
  std::string values;  // a JSON object, or empty
  Window call{};       // on its lane's own clock
};

struct LaneStack {
  LaneId lane{};
  ContextId context = ContextId::idle;
  std::vector<CallDetails> details{};  // of the calls that are going on, outermost first
  bool is_in_gap = false;              // it is in no call, and works; only `stacks_at` tells
};

// `time` is the run's. Of steps at that very time, the last one holds.
LaneStack stack_at(const Index& index, const Clocks& clocks, LaneId id, Time time);
std::vector<LaneStack> stacks_at(const Index& index, const Selection& selection, const Clocks& clocks, Time time);

}  // namespace ranksight
