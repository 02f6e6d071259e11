#pragma once

#include "verdict/evidence/finding.hpp"

namespace ranksight {

// The threads of a rank have unequal shares of its parallel work. The facts are of the rank that loses most.
struct ThreadImbalance {
  static constexpr std::string_view kind = "thread_imbalance";
  static std::vector<Found<ThreadImbalance>> find(const Evidence& evidence);

  Rank rank = 0;
  std::size_t threads = 0;
  std::vector<Rank> busiest{};  // the threads with more than their share, numbered from 0
  Time most = 0;                // work of one
  Time least = 0;
};

// The main thread works alone, outside any parallel region.
struct SerialThread {
  static constexpr std::string_view kind = "serial_phase";
  static std::vector<Found<SerialThread>> find(const Evidence& evidence);

  Rank rank = 0;
  std::size_t threads = 0;
  Time alone = 0;
};

}  // namespace ranksight
