#pragma once

#include "model/events.hpp"
#include "model/tally.hpp"
#include "verdict/evidence/finding.hpp"

namespace ranksight {

// One site sends thousands of messages a second that hold next to nothing.
struct TinyMessages {
  static constexpr std::string_view kind = "tiny_messages";
  static std::vector<Found<TinyMessages>> find(const Evidence& evidence);

  Operation operation = Operation::send;
  std::string place{};  // may be empty
  Tally bytes{};
  double a_second = 0;  // on each rank
};

}  // namespace ranksight
