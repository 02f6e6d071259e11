// The ledger's `transfer`, shared among the calls by the time in which they move data.
#pragma once

#include "verdict/evidence/call_cost.hpp"
#include "verdict/evidence/evidence.hpp"

namespace ranksight {

// The most costly first. Empty, without a pass over the run, if `transfer` is too small for any finding.
std::vector<CallCost> call_costs(const Evidence& evidence);

// The figures of one row, without its loss.
CallCost cost_of_row(const CallSiteRow& row, const Evidence& evidence);

// Of all calls of one size, with the most costly as its facts. Empty if there are none.
std::optional<Found<CallCost>> loss_to_calls(const Evidence& evidence, CallSize size);

}  // namespace ranksight
