#pragma once

#include "causes/figures.hpp"

namespace ranksight {

enum class CallSize : std::uint8_t {
  tiny,   // frequent, and with little in each
  large,  // its time is that of its bytes
  other,
};

// The calls of one function from one site, on all ranks.
struct CallCost {
  CallPlace call{};
  std::optional<std::string> caller{};
  std::uint64_t calls = 0;
  std::uint64_t messages = 0;
  Int128 bytes = 0;  // of those messages; 0 if the input does not tell
  Int128 moving = 0;
  double a_second = 0;  // calls or messages, on each rank
  CallSize size = CallSize::other;
  Int128 lost = 0;
  bool polls = false;  // then one of its calls may stand for many
};

}  // namespace ranksight
