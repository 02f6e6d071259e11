#pragma once

#include <functional>

#include "base/progress.hpp"
#include "base/workspace.hpp"
#include "graph/graph.hpp"
#include "model/sink.hpp"
#include "model/trace.hpp"
#include "store/container.hpp"

namespace ranksight {

// Reads a run into an empty trace and a consumer.
using ReadRun = std::function<void(Trace&, Consumer&)>;

// Fills a container with an index, but does not seal it. The bytes do not depend on the number of workers or processes.
// Returns the graph that its clocks were repaired with. Without zoom levels, the first frames make them in the cache.
Graph write_index(const ReadRun& read, const Workspace& workspace, Progress& progress, ContainerWriter& writer,
                  bool with_levels = true);

}  // namespace ranksight
