#pragma once

#include "read/otf2/archive/communicators.hpp"
#include "read/otf2/archive/definitions.hpp"
#include "read/otf2/archive/regions.hpp"
#include "read/otf2/archive/ticks.hpp"

namespace ranksight::otf2 {

// What the numbers in events mean. All workers share it.
struct Catalogue {
  const Definitions& definitions;
  TickScale scale;
  Regions regions;
  Communicators communicators;
};

}  // namespace ranksight::otf2
