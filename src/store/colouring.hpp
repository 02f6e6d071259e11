#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/trace.hpp"

namespace ranksight {

// How much of a cell one value has, summed over lanes. It is one number, so that shares compare without a branch.
class Share {
 public:
  Share() = default;
  Share(std::uint32_t value, Int128 time) : packed_(time * time_unit + ~value) {}

  std::uint32_t value() const { return ~static_cast<std::uint32_t>(packed_); }
  Int128 time() const { return packed_ >> 32U; }
  void add(Int128 time) { packed_ += time * time_unit; }
  void add_time_of(Share other) { packed_ += other.packed_ & -time_unit; }

  // Of equal times, the one with the lower value.
  friend Share longer(Share one, Share other) {
    one.packed_ = std::max(one.packed_, other.packed_);
    return one;
  }

  friend Share more_marked(Share one, Share other) {
    return other.time() > 0 && (other.value() > one.value() || one.time() == 0) ? other : one;
  }

 private:
  static constexpr Int128 time_unit = Int128{1} << 32U;

  Int128 packed_ = 0;
};

// What a picture shows for each stack. Idleness has the value 0.
struct Colouring {
  // The value is a function's id: the one at this depth, or the innermost of a shallower stack. Depth 0 is innermost.
  static Colouring by_function(const Trace& trace, std::uint32_t depth);

  // The value is 1 where any of the functions, which rise, is on the stack, however briefly.
  static Colouring by_presence(const Trace& trace, std::span<const FunctionId> functions);

  // The one that a cell would rather show. One of no time loses.
  Share better(Share one, Share other) const { return marks ? more_marked(one, other) : longer(one, other); }

  Share winner(std::span<const Share> shares) const {
    Share best = shares.front();
    for (const Share& share : shares.subspan(1)) best = better(best, share);
    return best;
  }

  std::string description;  // tells colourings apart
  bool marks = false;
  std::uint32_t value_count = 0;
  std::vector<std::uint32_t> values{};  // by context
};

}  // namespace ranksight
