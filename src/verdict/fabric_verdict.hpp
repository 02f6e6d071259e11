// Which node, link or switch of a fabric is slow.
#pragma once

#include <string>

#include "fabric/summary.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

// Only findings and notes.
Verdict judge_fabric(const FabricSummary& fabric);

// Adds a fabric's findings to a trace's, and says of each slow rank whether its host is at fault.
void join_fabric_verdict(Verdict& of_trace, const FabricSummary& fabric);

// "5,120 MiB/s", or "0.512 MiB/s".
std::string bandwidth_text(double mebibytes_per_second);

}  // namespace ranksight
