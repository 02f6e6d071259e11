#include "analysis/census.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "model/recorded.hpp"

namespace ranksight {

Census take_census(const Trace& trace, const Clocks& clocks, const Selection& selection, const EventCounts& counts) {
  Census census{
      .lanes = selection.lanes(trace.lanes), .origin = clocks.origin(), .span = clocks.span(), .counts = counts};
  std::set<Rank> ranks;
  std::set<std::string_view> hosts;
  const auto note = [&](Rank rank, const std::string& host) {
    ranks.insert(rank);
    if (!host.empty()) hosts.insert(host);
  };
  for (const LaneId lane : census.lanes) note(trace.lanes[lane].rank, trace.lanes[lane].host);
  for (const HeapReport& report : trace.heaps) {
    if (selection.includes(report.rank, report.host)) note(report.rank, report.host);
  }
  census.ranks.assign(ranks.begin(), ranks.end());
  census.hosts.assign(hosts.begin(), hosts.end());
  std::ranges::sort(census.hosts, natural_less);
  if (trace.timeline == Timeline::summed && trace.recorded) {
    census.counts.calls = 0;
    for (const PathUse& use : trace.recorded->paths) census.counts.calls += ranks.contains(use.rank) ? use.calls : 0;
  }
  return census;
}

}  // namespace ranksight
