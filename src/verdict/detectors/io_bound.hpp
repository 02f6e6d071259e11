#pragma once

#include "verdict/evidence/call_cost.hpp"
#include "verdict/evidence/finding.hpp"

namespace ranksight {

// Much time goes on files. The focus has ranks if only a few do the I/O.
struct IoBound {
  static constexpr std::string_view kind = "io_bound";
  static std::vector<Found<IoBound>> find(const Evidence& evidence);

  CallCost cost{};  // of the call that takes longest
  Int128 io = 0;    // of `lost`; the rest is waiting for it
};

}  // namespace ranksight
