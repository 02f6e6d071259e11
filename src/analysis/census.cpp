#include "analysis/census.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "model/recorded.hpp"

namespace ranksight {
namespace {

void add_sums(const Trace& trace, const Selection& selection, EventCounts& counts) {
  for (const SummedPath& sum : trace.recorded->path_sums)
    counts.calls += selection.includes(trace.lanes[sum.lane]) ? sum.calls : 0;
  for (const auto& [row, amounts] : trace.recorded->transfer_sums) {
    if (!selection.includes(trace.lanes[row.lane])) continue;
    counts.messages += row.operation == Operation::send ? amounts.count : 0;
    counts.gets += row.operation == Operation::get ? amounts.count : 0;
    counts.puts += row.operation == Operation::put ? amounts.count : 0;
  }
}

}  // namespace

Census take_census(const Trace& trace, const Clocks& clocks, const Selection& selection, const EventCounts& counts,
                   bool is_whole) {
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
  if (trace.recorded) census.counts.samples = 0;  // their steps are no measure of them
  if (trace.recorded && is_whole) add_sums(trace, selection, census.counts);
  return census;
}

}  // namespace ranksight
