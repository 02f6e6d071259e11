// Which calls of one process the lanes of another wait for.
#pragma once

#include <vector>

#include "causes/wait_states.hpp"

namespace ranksight {

struct CallWatcher {
  std::uint32_t call = 0;
  std::uint32_t process = 0;

  auto operator<=>(const CallWatcher&) const = default;
};

// All is empty for a process alone. Lists rise.
struct ForeignCauses {
  ForeignCauses(const Scope& scope, const WaitStates& waits);

  std::vector<std::vector<std::uint32_t>> wanted;  // by foreign lane: its calls that can hold up own ones
  std::vector<std::vector<CallWatcher>> watchers;  // by own lane
  std::vector<std::uint32_t> own_contributors;     // by meeting
};

}  // namespace ranksight
