#pragma once

#include "analysis/latency.hpp"
#include "analysis/workloads.hpp"
#include "render/answer.hpp"

namespace ranksight {

// The text is PerfData's listing, which scripts read, so it lacks the fourth workload. `files` has one per workload.
Answer windows_answer(const std::optional<TimeTree>& tree, const std::vector<Workload>& workloads,
                      const std::vector<std::string>& files);

Answer replay_answer(const std::vector<Latencies>& workloads, const Frame& last_frame);

}  // namespace ranksight
