#pragma once

#include "verdict/evidence/call_cost.hpp"
#include "verdict/evidence/finding.hpp"

namespace ranksight {

// Much time goes on files. The focus has ranks if only a few do the I/O.
struct IoBound {
  static constexpr std::string_view kind = "io_bound";
  static std::vector<Found<IoBound>> find(const Evidence& evidence);

  CallCost cost{};                   // of the call that takes longest
  Int128 io = 0;                     // of `lost`; the rest is waiting for it
  std::vector<std::string> files{};  // of that call, the one with the most time first
  Int128 formatting = 0;  // if that takes longer than the call. The focus is then on the function that has it done

  // Of all calls on files.
  std::uint64_t writes = 0;
  Int128 written = 0;
  std::uint64_t syncs = 0;
  std::uint64_t openings = 0;
};

}  // namespace ranksight
