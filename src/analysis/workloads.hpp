// The windows that someone scrolling and zooming through a run would ask for. The first three are those of SLOG-2's
// PerfData, to the last bit, so the order of the arithmetic matters.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/census.hpp"

namespace ranksight {

// Closed, and on the clock of a TimeTree.
struct SecondsWindow {
  double begin = 0;
  double end = 0;
};

struct Workload {
  std::string name;
  std::vector<SecondsWindow> windows;
};

// The input's own tree, else one that starts at time 0 and is as deep as a SLOG-2 file of this size would be. Empty if
// the run has no events.
std::optional<TimeTree> time_tree_of(const Trace& trace, const Census& census);

// fscroll, bscroll, altzoom and zoom. Throws Error for a tree that is too deep.
std::vector<Workload> workloads_of(const TimeTree& tree);

// In the run's time, and not empty.
Window placed(const SecondsWindow& window, const Trace& trace, const Clocks& clocks);

// A window file holds pairs of big-endian doubles. Reading throws Error.
std::string window_file_bytes(const Workload& workload);
Workload read_window_file(const std::string& path);

}  // namespace ranksight
