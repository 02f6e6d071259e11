#pragma once

#include "model/trace.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

// Where each rank was, if the run is a recording of a job that did not end well.
std::optional<Finding> standstill_finding(const Trace& trace);

}  // namespace ranksight
