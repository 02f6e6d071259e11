#pragma once

#include "verdict/evidence/finding.hpp"

namespace ranksight {

// The work is even, but the ranks do it one after another. The focus is on the ranks of the chain.
struct Serialisation {
  static constexpr std::string_view kind = "serialisation";
  static std::vector<Found<Serialisation>> find(const Evidence& evidence);

  std::vector<Rank> chain{};  // as the critical path runs through them
  std::optional<CallPlace> formed_by{};
  double working = 0;  // ranks at a time, on average
};

}  // namespace ranksight
