#pragma once

#include "verdict/evidence/call_cost.hpp"
#include "verdict/evidence/finding.hpp"

namespace ranksight {

// A large part of the ledger that no other detector explains.
struct LostTime {
  static constexpr std::string_view kind = "lost_time";
  static std::vector<Found<LostTime>> find(const Evidence& evidence);

  std::optional<CallCost> call{};  // that takes most of it
};

}  // namespace ranksight
