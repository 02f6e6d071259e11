#pragma once

#include "read/format.hpp"

namespace ranksight::paraver {

// A .prv trace, with the .pcf and .row files that name its states and nodes.
extern const Format format;

}  // namespace ranksight::paraver
