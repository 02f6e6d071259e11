#pragma once

#include <string>
#include <vector>

#include "model/functions.hpp"

namespace ranksight {

// By function. A long name keeps its start and the parts in which it differs from the names most like it.
std::vector<std::string> short_names(const FunctionTable& functions);

}  // namespace ranksight
