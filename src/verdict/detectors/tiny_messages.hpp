#pragma once

#include "model/events.hpp"
#include "verdict/evidence/call_cost.hpp"
#include "verdict/evidence/finding.hpp"

namespace ranksight {

// One site makes thousands of calls a second that hold next to nothing.
struct TinyMessages {
  static constexpr std::string_view kind = "tiny_messages";
  static std::vector<Found<TinyMessages>> find(const Evidence& evidence);

  CallCost cost{};
  std::optional<Operation> untimed{};  // where the input has no calls, but only gets, puts or sends
};

}  // namespace ranksight
