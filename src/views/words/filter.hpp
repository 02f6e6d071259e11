#pragma once

#include "engine/request.hpp"

namespace ranksight {

// "Filtered: only ranks 0-3, from 1.00 s until 2.00 s." Empty if nothing is left out.
std::string filter_sentence(const Filter& filter);

}  // namespace ranksight
