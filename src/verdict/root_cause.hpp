// Which extra work holds the job back: that whose removal ends waits or shortens the run.
#pragma once

#include <vector>

#include "verdict/delay_costs.hpp"

namespace ranksight {

enum class DelayKind { slow_rank, imbalance, wandering, serial_phase, start_up };

struct Delay {
  DelayKind kind = DelayKind::slow_rank;
  std::vector<Excess> excesses{};  // the greatest first
  Cost cost{};
  std::vector<std::uint32_t> saved_with{};  // the ranks that the saving needs mended, if more than its own

  // Rising.
  std::vector<std::uint32_t> ranks() const;
};

std::vector<Delay> find_delays(const Scope& scope, std::vector<Excess> excesses, Appraiser& appraiser);

}  // namespace ranksight
