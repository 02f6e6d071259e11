#pragma once

#include "analysis/stacks.hpp"
#include "render/answer.hpp"

namespace ranksight {

// As text, lanes with the same stack are shown together, the commonest first.
Answer stacks_answer(const std::vector<LaneStack>& stacks, Time time, const Trace& trace, const Top& top);

}  // namespace ranksight
