// What a process can tell of its job without talking to the other ranks.
#pragma once

#include <cstdint>
#include <string>

namespace ranksight::probe {

struct Launch {
  std::string run;  // the same on all ranks that one launcher started
  std::uint64_t rank = 0;
  std::uint64_t ranks = 0;  // 0 if unknown

  static Launch of_this_process();
};

// Empty if it is not set.
std::string setting(const char* variable);

// One line on standard error.
void tell_user(const std::string& text);

}  // namespace ranksight::probe
