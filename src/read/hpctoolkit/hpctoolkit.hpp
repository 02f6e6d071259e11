#pragma once

#include "read/format.hpp"

namespace ranksight::hpctoolkit {

// A database of either generation is named by its folder, or by any of its files.
extern const Format format;

}  // namespace ranksight::hpctoolkit
