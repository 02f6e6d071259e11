// A lane as calls with a begin and an end, which is what other tools know.
#pragma once

#include "store/index.hpp"

namespace ranksight {

// What is exported. Times are the run's.
struct Cut {
  const Index& index;
  const Clocks& clocks;
  std::vector<LaneId> lanes;
  Window window;

  // The input lacks some, or the cut leaves some out.
  bool lacks_ranks() const;

  // Where the lane's part of the cut begins, on its own clock.
  Time start_of(LaneId lane) const;

  // What is added to a lane's own times. It is the same throughout, so that calls keep their lengths.
  Time shift_of(LaneId lane) const;
};

struct WholeCall {
  FunctionId function = FunctionId::idle;
  std::uint32_t depth = 0;
  Time begin = 0;
  Time end = 0;
  Time exclusive = 0;
};

// It is told of a lane in the order of time. Only calls that overlap in the input end in another order than they nest.
class CallListener {
 public:
  virtual ~CallListener() = default;
  virtual void begin(FunctionId /*function*/, Time /*time*/) {}

  // Those that end at one time, innermost first.
  virtual void end(std::span<const WholeCall> calls) = 0;

  virtual void transfer(const Transfer& /*transfer*/) {}
};

void walk_calls(const Cut& cut, LaneId lane, CallListener& listener);

}  // namespace ranksight
