// What suspects cost, by playing the run without their extra work.
#pragma once

#include "verdict/evidence/evidence.hpp"

namespace ranksight {

struct Cost {
  Int128 waiting = 0;  // of the other ranks
  Time saving = 0;
  std::optional<FunctionId> waiting_in{};
  std::optional<std::uint32_t> through{};  // a victim that passes most of it on
  bool weak = false;                       // estimated from the work alone
};

// Of `guilty`, in a run in which `mended` are already as fast as the rest. Where the others lose much time in calls
// whose waits cannot be followed, it is estimated as if every step lasted as long as its busiest rank's work.
Cost cost_of(const Lineup& guilty, const Lineup& mended, const Loop& loop, const Judged& judged);

}  // namespace ranksight
