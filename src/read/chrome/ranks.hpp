#pragma once

#include <span>
#include <vector>

#include "read/chrome/trace_file.hpp"

namespace ranksight::chrome {

// Fills in the lane of every thread. The result brings the events of a thread that several files hold into one lane,
// and adds base times that came late.
std::vector<LaneMove> describe_lanes(std::span<const FileSummary> files, LaneTable& lanes);

}  // namespace ranksight::chrome
