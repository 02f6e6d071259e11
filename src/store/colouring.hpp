#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/trace.hpp"

namespace ranksight {

// How much of a cell one value has, summed over lanes.
struct Share {
  std::uint32_t value;
  Int128 time;
};

// What a picture shows for each stack. Idleness has the value 0.
struct Colouring {
  // The value is a function's id: the one at this depth, or the innermost of a shallower stack. Depth 0 is innermost.
  static Colouring by_function(const Trace& trace, std::uint32_t depth);

  // The value is 1 where the function is on the stack, however briefly.
  static Colouring by_presence(const Trace& trace, FunctionId function);

  // The value that a cell shows. Of equal times, the lowest value wins.
  std::uint32_t winner(std::span<const Share> shares) const {
    Share best = shares.front();
    for (const Share& share : shares.subspan(1)) {
      const bool better = marks ? share.value > best.value
                                : share.time > best.time || (share.time == best.time && share.value < best.value);
      if (better) best = share;
    }
    return best.value;
  }

  std::string description;  // tells colourings apart
  bool marks = false;
  std::uint32_t value_count = 0;
  std::vector<std::uint32_t> values{};  // by context
};

}  // namespace ranksight
