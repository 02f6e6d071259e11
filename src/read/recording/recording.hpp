// The files of ranksight's timers and MPI recorder.
#pragma once

#include "read/format.hpp"

namespace ranksight::recording {

extern const Format format;

}  // namespace ranksight::recording
