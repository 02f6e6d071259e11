// What each call path of a GPU job stands for.
#pragma once

#include <vector>

#include "gpu/figures.hpp"
#include "model/trace.hpp"

namespace ranksight {

struct PathMeaning {
  // On a thread.
  Activity activity{Doing::host};  // of a GPU that is idle meanwhile; its function is the operator, if there is one
  FunctionId operation = FunctionId::idle;   // the innermost operator or label of the user's
  ContextId runtime_call = ContextId::idle;  // the outermost on the path
  bool waits_for_gpu = false;
  bool launches_kernel = false;  // by its name
  bool is_blank = true;          // it has nothing but the profiler's labels

  // On a stream. None for a label.
  std::optional<Doing> on_gpu{};
};

// By context.
std::vector<PathMeaning> meanings_of_paths(const Trace& trace);

}  // namespace ranksight
