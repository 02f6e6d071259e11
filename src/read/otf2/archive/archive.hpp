// This folder is built only with libotf2.
#pragma once

#include <string>

#include "read/reading.hpp"

namespace ranksight::otf2 {

// `anchor` ends in ".otf2".
void read_archive(const std::string& anchor, Reading& reading);

}  // namespace ranksight::otf2
