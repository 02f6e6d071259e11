// How many steps make one iteration, where the call that marks them comes several times in each.
#pragma once

#include "verdict/evidence/work_table.hpp"

namespace ranksight {

struct Grouping {
  std::size_t bins = 1;  // of the table, that are to become one
  bool is_one_iteration = true;
};

// Such steps are unlike: most hold next to no work, and they need not be in phase between ranks. A lasting excess then
// looks like noise. If they repeat exactly, a group is one iteration; if not, it is many.
Grouping grouping_for(const WorkTable& table, std::span<const std::uint32_t> ranks);

}  // namespace ranksight
