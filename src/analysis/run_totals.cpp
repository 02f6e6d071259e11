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
                                row.exclusive.total, row.exclusive.max, function.is_sampled()});
  }
  std::ranges::sort(totals.functions, {}, &FunctionTotal::name);
  return totals;
}

void credit_callers(const Trace& trace, const Profile& tree, RunTotals& totals) {
  const auto total_of = [&](FunctionId id) {
    return std::ranges::lower_bound(totals.functions, trace.functions[id].name, {}, &FunctionTotal::name);
  };
  for (const ProfileRow& row : tree.rows) {
    if (row.is_gap() || trace.answering_for(row.context) == row.function) continue;
    const auto helper = total_of(row.function);
    const auto caller = total_of(trace.answering_for(row.context));
    if (helper == totals.functions.end() || caller == totals.functions.end() ||
        helper->role.category != Category::compute || caller->role.category != Category::compute)
      continue;
    helper->own -= row.exclusive.total;
    helper->most_own = std::min(helper->most_own, helper->own);
    caller->own += row.exclusive.total;
    caller->most_own += row.exclusive.max;
  }
}

}  // namespace ranksight
