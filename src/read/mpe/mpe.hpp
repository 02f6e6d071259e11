// The logs of MPE and Jumpshot.
#pragma once

#include "read/format.hpp"

namespace ranksight::mpe {

extern const Format slog2_format;
extern const Format clog2_format;

}  // namespace ranksight::mpe
