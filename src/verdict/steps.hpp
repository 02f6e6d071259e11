// The repeating step of a run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "causes/lane_use.hpp"
#include "verdict/evidence/work_table.hpp"

namespace ranksight {

// The calls that most ranks make equally often, at least three times, and that take the most time. Functions that are
// called once each and differ only in a closing number, as in ProfilerStep#3, count as one; that one of PyTorch's is
// always taken. If `name` is not empty it names the function; UsageError is thrown if no main thread calls that.
std::optional<Steps> find_steps(const Scope& scope, const std::vector<LaneUse>& main_threads, std::string_view name);

}  // namespace ranksight
