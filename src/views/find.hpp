#pragma once

#include "analysis/find.hpp"
#include "render/answer.hpp"

namespace ranksight {

Answer find_answer(const Occurrences& found, const Trace& trace);

}  // namespace ranksight
