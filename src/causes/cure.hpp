#pragma once

#include <span>
#include <vector>

#include "causes/relief.hpp"

namespace ranksight {

struct Cure {
  std::vector<const Relief*> reliefs{};
  bool has_ideal_network = false;    // in the judged span, calls whose waiting is followed take no time but that
  bool forgets_other_ranks = false;  // those that are not chosen hold nobody up

  Cure& add(std::span<const Relief> more) {
    for (const Relief& relief : more) reliefs.push_back(&relief);
    return *this;
  }
};

}  // namespace ranksight
