// The nested calls of one lane. Times are the run's.
#pragma once

#include "store/index.hpp"

namespace ranksight {

struct NestedCall {
  std::uint32_t depth = 0;  // 1 is outermost
  FunctionId function = FunctionId::idle;
  Window time{};            // clipped to the window
  std::uint64_t count = 1;  // more if it stands for several short ones, of which it has the longest's function
};

constexpr std::uint32_t deepest_nesting = 64;

// Calls that are shorter than `pixel` and begin within one are joined.
std::vector<NestedCall> nested_calls(const Index& index, const Clocks& clocks, LaneId lane, const Window& window,
                                     Time pixel);

struct OpenCall {
  ContextId context = ContextId::idle;
  std::optional<Time> begin{};  // unknown if it is more than a million steps away
  std::optional<Time> end{};
};

// The stack at one time, outermost first.
std::vector<OpenCall> calls_at(const Index& index, const Clocks& clocks, LaneId lane, Time time);

// The last time before `time`'s own stack, and the first after it, at which the lane is in another call.
std::pair<std::optional<Time>, std::optional<Time>> neighbouring_calls(const Index& index, const Clocks& clocks,
                                                                       LaneId lane, Time time);

// Those of the lane that touch a window, at most `most` of them.
std::vector<Transfer> transfers_in(const Index& index, const Clocks& clocks, LaneId lane, const Window& window,
                                   std::size_t most);

}  // namespace ranksight
