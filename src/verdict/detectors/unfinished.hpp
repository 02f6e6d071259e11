#pragma once

#include "model/recorded.hpp"
#include "verdict/evidence/finding.hpp"

namespace ranksight {

// A recorded job did not end well. The focus is on the ranks that hold up the rest.
struct Unfinished {
  static constexpr std::string_view kind = "unfinished";
  static std::vector<Found<Unfinished>> find(const Evidence& evidence);

  std::vector<Standstill> places;
  std::vector<Rank> cycle{};  // of a deadlock: each waits for the next, and the last for the first
  std::vector<Rank> aborted{};
};

}  // namespace ranksight
