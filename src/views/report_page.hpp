// The report as one HTML page that needs nothing else.
#pragma once

#include <span>
#include <string>

#include "analysis/frame.hpp"
#include "views/report.hpp"

namespace ranksight {

// What the page's timeline is drawn from.
struct PageFrames {
  Frame whole;
  Frame close_up;  // may have no cells
  std::string close_up_title;
};

// For either of them.
FrameQuestion page_frame_question(const Window& window);

// Under 5 MB, whatever the run: tables and names are cut, and pictures group ranks.
std::string report_page(const Report& report, const PageFrames& frames, const Trace& trace,
                        std::span<const Warning> warnings);

}  // namespace ranksight
