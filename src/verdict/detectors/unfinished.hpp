#pragma once

#include "model/recorded.hpp"
#include "verdict/evidence/finding.hpp"

namespace ranksight {

// A recorded job did not end well. The focus is on the ranks that hold up the rest.
struct Unfinished {
  static constexpr std::string_view kind = "unfinished";
  static std::vector<Found<Unfinished>> find(const Evidence& evidence);

  std::vector<Standstill> places;
  bool all_wait = false;  // each rank that is waited for waits itself
};

}  // namespace ranksight
