#include "analysis/run_totals.hpp"

#include <algorithm>

namespace ranksight {

RunTotals run_totals(const Trace& trace, Time span, Profile profile, Traffic traffic) {
  RunTotals totals{{}, trace.timeline == Timeline::sampled, {}, std::move(profile.loads), std::move(traffic)};
  // A run that recorded nothing must not pass for a fast one.
  if (trace.timeline != Timeline::none && span > 0) totals.span = span;
  for (const ProfileRow& row : profile.rows) {
    const Function& function = row.function_in(trace);
    totals.functions.push_back({function.name, function.role, row.calls, row.exclusive.total, row.inclusive.total,
                                row.exclusive.max, function.is_sampled()});
  }
  std::ranges::sort(totals.functions, {}, &FunctionTotal::name);
  return totals;
}

}  // namespace ranksight
