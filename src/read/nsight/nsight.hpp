#pragma once

#include "read/format.hpp"

namespace ranksight::nsight {

// What `nsys export --type sqlite` makes of a report of Nsight Systems.
extern const Format format;

}  // namespace ranksight::nsight
