#pragma once

#include "gpu/figures.hpp"
#include "verdict/evidence/finding.hpp"

namespace ranksight {

// GPUs move data between them, and compute nothing meanwhile.
struct ExposedCommunication {
  static constexpr std::string_view kind = "exposed_communication";
  static std::vector<Found<ExposedCommunication>> find(const Evidence& evidence);

  std::vector<CollectiveUse> collectives{};  // those that most is exposed of, and at least one
  Time room = 0;                             // the computing on a GPU that more could hide behind
};

}  // namespace ranksight
