#pragma once

#include "analysis/frame.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

class Run;

// What a written page's timeline is drawn from.
struct PageFrames {
  Frame whole;
  Frame close_up;                            // may have no cells
  std::optional<std::size_t> shown_finding;  // without one, the close-up is of the middle of the run
};

// The run as it is filtered, and a close-up: of the first finding that needs one, or else of the middle of a busy run.
PageFrames draw_page_frames(const Verdict& verdict, Run& run);

}  // namespace ranksight
