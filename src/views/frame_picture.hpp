#pragma once

#include <string>

#include "analysis/frame.hpp"

namespace ranksight {

// A PNG with axes and a legend, in which every cell has at least a pixel. `mark` is the marked function's name, or
// empty. `remark` stands below the legend.
std::string frame_png(const Frame& frame, const Trace& trace, const std::string& mark, const std::string& remark);

}  // namespace ranksight
