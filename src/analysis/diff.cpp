#include "analysis/diff.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

namespace ranksight {
namespace {

// Calls `visit(before, after, presence)` once for each key, with a default item for the side that lacks it. Both lists
// rise by `key`.
template <class Item, class Key, class Visit>
void pair_up(const std::vector<Item>& before, const std::vector<Item>& after, Key key, Visit visit) {
  const Item none{};
  auto old = before.begin();
  auto now = after.begin();
  while (old != before.end() || now != after.end()) {
    if (now == after.end() || (old != before.end() && std::invoke(key, *old) < std::invoke(key, *now))) {
      visit(*old++, none, Presence::before_only);
    } else if (old == before.end() || std::invoke(key, *now) < std::invoke(key, *old)) {
      visit(none, *now++, Presence::after_only);
    } else {
      visit(*old++, *now++, Presence::both);
    }
  }
}

std::vector<FunctionChange> function_changes(const RunTotals& before, const RunTotals& after) {
  std::vector<FunctionChange> changes;
  pair_up(before.functions, after.functions, &FunctionTotal::name,
          [&](const FunctionTotal& old, const FunctionTotal& now, Presence presence) {
            const FunctionTotal& either = presence == Presence::before_only ? old : now;
            changes.push_back({either.name,
                               either.category,
                               presence,
                               before.sampled || after.sampled ? BeforeAfter{} : BeforeAfter{old.calls, now.calls},
                               {old.exclusive, now.exclusive},
                               {old.inclusive, now.inclusive},
                               old.is_estimated || now.is_estimated});
          });
  std::ranges::stable_sort(changes, std::greater(), [](const FunctionChange& change) {
    return std::tuple(change.exclusive.size(), change.inclusive.size(), change.calls.size());
  });
  return changes;
}

std::vector<RankChange> rank_changes(const RunTotals& before, const RunTotals& after) {
  std::vector<RankChange> changes;
  pair_up(before.loads, after.loads, &RankLoad::rank, [&](const RankLoad& old, const RankLoad& now, Presence presence) {
    changes.push_back({presence == Presence::before_only ? old.rank : now.rank,
                       presence,
                       {old.working(), now.working()},
                       {old.cooperating(), now.cooperating()}});
  });
  std::ranges::stable_sort(changes, std::greater(), [](const RankChange& change) {
    return std::tuple(change.presence == Presence::both, change.working.size(), change.communicating.size());
  });
  return changes;
}

std::vector<FlowChange> flow_changes(const Traffic& before, const Traffic& after) {
  std::vector<FlowChange> changes;
  const auto ends = [](const Flow& flow) { return std::pair(flow.from, flow.to); };
  pair_up(before.flows, after.flows, ends, [&](const Flow& old, const Flow& now, Presence presence) {
    if (old.messages == now.messages && old.bytes == now.bytes) return;
    const Flow& either = presence == Presence::before_only ? old : now;
    changes.push_back({either.from, either.to, {old.messages, now.messages}, {old.bytes, now.bytes}});
  });
  std::ranges::stable_sort(changes, std::greater(), [](const FlowChange& change) {
    return std::pair(change.bytes.size(), change.messages.size());
  });
  return changes;
}

}  // namespace

RunTotals run_totals(const Trace& trace, Time span, Profile profile, Traffic traffic) {
  RunTotals totals{{}, trace.timeline == Timeline::sampled, {}, std::move(profile.loads), std::move(traffic)};
  // A run that recorded nothing must not pass for a fast one.
  if (trace.timeline != Timeline::none && span > 0) totals.span = span;
  for (const ProfileRow& row : profile.rows) {
    const Function& function = row.function_in(trace);
    totals.functions.push_back({function.name, function.role.category, row.calls, row.exclusive.total,
                                row.inclusive.total, function.is_sampled()});
  }
  std::ranges::sort(totals.functions, {}, &FunctionTotal::name);
  return totals;
}

Diff diff_of(const RunTotals& before, const RunTotals& after) {
  return {before.span && after.span ? std::optional(BeforeAfter{*before.span, *after.span}) : std::nullopt,
          !before.sampled && !after.sampled,
          {before.loads.size(), after.loads.size()},
          {before.traffic.messages, after.traffic.messages},
          {before.traffic.bytes, after.traffic.bytes},
          function_changes(before, after),
          rank_changes(before, after),
          flow_changes(before.traffic, after.traffic)};
}

}  // namespace ranksight
