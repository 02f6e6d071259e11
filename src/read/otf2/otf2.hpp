#pragma once

#include "read/format.hpp"

namespace ranksight::otf2 {

// An archive is named by its anchor file. A build without libotf2 recognises one too, and says what it lacks.
extern const Format format;

}  // namespace ranksight::otf2
