#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.hpp"
#include "base/file_state.hpp"
#include "model/call_tree.hpp"
#include "model/functions.hpp"
#include "model/heap.hpp"
#include "model/lanes.hpp"
#include "model/sites.hpp"

namespace ranksight {

struct FabricTest;
struct Recorded;

constexpr std::string_view fabric_format = "mpigraph";

// What tables and findings call the work between recorded calls.
constexpr std::string_view gap_name = "(outside recorded calls)";

enum class Timeline : std::uint8_t {
  none,
  instrumented,
  sampled,
  summed,  // timers without a timeline: a lane has each call path once, as long as all its calls together
};

// The root of an input that is itself a tree over time, as SLOG-2 is. Times are seconds, bit for bit as stored.
struct TimeTree {
  double begin = 0;
  double end = 0;
  int depth = 0;
};

// All that is known of a run but its events, which stream past a sink. A reader fills it as it goes.
struct Trace {
  std::string format;
  Timeline timeline = Timeline::instrumented;
  FunctionTable functions;
  CallTree contexts;
  SiteTable sites;
  LaneTable lanes;
  std::vector<HeapReport> heaps;
  std::optional<TimeTree> time_tree;
  std::shared_ptr<const FabricTest> fabric;  // a test of the network, alone or beside a run
  std::shared_ptr<const Recorded> recorded;
  std::vector<FileState> consulted;  // files that the input names, such as programs with source lines; not stored
  Diagnostics diagnostics;

  bool has_times() const { return timeline == Timeline::instrumented || timeline == Timeline::sampled; }
  // Between its calls, the main thread of an instrumented program does work that was not recorded. Paraver's states
  // cover all work, so it is idle between them.
  bool gaps_are_work() const { return timeline == Timeline::instrumented && format != "paraver"; }

  bool is_fabric_test() const { return format == fabric_format; }
  const Function& innermost(ContextId context) const { return functions[contexts[context].function]; }

  // The innermost function that is no minor one, if there is such a one.
  FunctionId answering_for(ContextId context) const {
    ContextId at = context;
    while (functions[contexts[at].function].sampled == Sampled::minor) at = contexts[at].parent;
    return contexts[at == ContextId::idle ? context : at].function;
  }

  // Outermost first.
  std::vector<std::string> path(ContextId context) const {
    std::vector<std::string> names;
    for (const FunctionId function : contexts.stack(context)) names.push_back(functions[function].name);
    return names;
  }
};

}  // namespace ranksight
