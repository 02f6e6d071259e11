#pragma once

#include <span>

#include "read/format.hpp"

namespace ranksight {

// Every format, in the order in which they are tried on a file.
std::span<const Format> all_formats();

}  // namespace ranksight
