#include "causes/wait_summary.hpp"

#include <algorithm>
#include <map>

#include "base/hash_map.hpp"

namespace ranksight {
namespace {

struct SiteSum {
  WaitSplit split{};
  Time before = 0;
};

using SumsBySite = std::map<std::uint64_t, SiteSum>;  // by function and site

SumsBySite sums_of_rank(const Scope& scope, const WaitStates& states, std::uint32_t rank) {
  IntegerMap<SiteSum> sums;
  scope.graph.for_each_call_of(rank, [&](const CallRef& ref, const SyncCall& call) {
    const Time begin = scope.place(rank, call.begin);
    if (!scope.window.contains(begin) || !scope.is_recorded(rank, begin)) return;
    const Stage stage = scope.trace.functions[call.function].role.stage;
    if (stage == Stage::start_up) return;
    SiteSum& sum = sums[pack(raw(call.function), raw(call.site))];
    sum.split.merge(states.of(ref).split);
    if (stage == Stage::shut_down) sum.split.moving = 0;
    sum.before += ref.call == 0 ? 0 : call.begin - scope.graph[{ref.lane, ref.call - 1}].end;
  });
  return {sums.begin(), sums.end()};
}

FunctionId function_in(std::uint64_t key) { return FunctionId{static_cast<std::uint32_t>(key >> 32U)}; }

std::vector<SiteWaits> sum_by_site(const Scope& scope, const std::vector<SumsBySite>& by_rank) {
  std::map<std::uint64_t, SiteWaits> sums;
  for (const std::uint32_t rank : scope.chosen) {
    for (const auto& [key, sum] : by_rank[rank]) {
      sums[key].split.merge(sum.split);
      sums[key].time_before += sum.before;
    }
  }
  std::vector<SiteWaits> rows;
  for (const auto& [key, sum] : sums) {
    SiteWaits& row = rows.emplace_back(sum);
    row.function = function_in(key);
    row.site = SiteId{static_cast<std::uint32_t>(key)};
    row.name = scope.name_of(row.function, row.site);
  }
  std::ranges::stable_sort(rows, std::greater(), [](const SiteWaits& row) { return row.split.waiting(); });
  return rows;
}

}  // namespace

Waits summary_of(const Scope& scope, const WaitStates& states) {
  const auto by_rank = scope.map_chosen([&](std::uint32_t rank) { return sums_of_rank(scope, states, rank); });
  Waits waits;
  std::map<FunctionId, WaitSplit> by_function;
  for (const std::uint32_t rank : scope.chosen) {
    std::map<FunctionId, WaitSplit> own;
    for (const auto& [key, sum] : by_rank[rank]) own[function_in(key)].merge(sum.split);
    WaitRow& sum = waits.by_rank.emplace_back(WaitRow{scope.rank_at(rank)});
    for (const auto& [function, split] : own) {
      sum.split.merge(split);
      by_function[function].merge(split);
      waits.by_rank_and_function.push_back({sum.rank, scope.name_of(function), split});
    }
    waits.total.merge(sum.split);
  }
  for (const auto& [function, split] : by_function)
    waits.by_function.push_back({no_rank, scope.name_of(function), split});
  std::ranges::stable_sort(waits.by_function, std::greater(),
                           [](const WaitRow& row) { return std::pair(row.split.waiting(), row.split.moving); });
  waits.by_site = sum_by_site(scope, by_rank);
  return waits;
}

}  // namespace ranksight
