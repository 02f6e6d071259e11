#pragma once

#include "apps/cli/session.hpp"
#include "views/report_page.hpp"

namespace ranksight {

// The run as the options cut it, and a close-up: what a finding's `frame` command shows, or else the middle of a busy
// run.
PageFrames draw_page_frames(const Verdict& verdict, const Options& options, Session& session);

}  // namespace ranksight
