// How long the messages between hosts take.
#pragma once

#include "causes/exchange.hpp"
#include "causes/wait_states.hpp"

namespace ranksight {

// Of the chosen ranks, in the judged span. Empty unless they are on several known hosts.
std::vector<Exchange> exchanges_of(const Scope& scope, const WaitStates& waits);

}  // namespace ranksight
