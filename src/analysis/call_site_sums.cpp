#include "analysis/call_site_sums.hpp"

#include <algorithm>
#include <utility>

#include "model/recorded.hpp"

namespace ranksight {

void CallSiteSums::begin_lane(LaneId lane) {
  const Lane& about = trace_.lanes[lane];
  rank_ = about.kind != LaneKind::side && question_.selection.includes(about) ? about.rank : no_rank;
  walker_.begin(lane_ = lane);
}

void CallSiteSums::add(const Batch& batch) {
  if (rank_ != no_rank) walker_.add(batch);
}

void CallSiteSums::end_lane() {
  if (rank_ == no_rank) return;
  PartialRank& partial = partial_ranks_[rank_];
  IntegerMap<CallSum> sums = walker_.finish();
  if (trace_.recorded && question_.has_sums) {
    for (const SummedPath& one : trace_.recorded->path_sums_of(lane_)) {
      if (one.site != SiteId::none)
        sums[pack(raw(one.context), raw(one.site))].merge({one.calls, one.messages, one.time, one.bytes, one.carried});
    }
  }
  for (const auto& [place, sum] : sums) {
    const Context& call = trace_.contexts[ContextId{static_cast<std::uint32_t>(place >> 32U)}];
    const SiteId site{static_cast<std::uint32_t>(place)};
    const FunctionId caller = trace_.answering_for(call.parent);
    const Key key{call.function, site, site == SiteId::none ? caller : FunctionId::idle};
    partial.rows[key].merge(sum);
    rows_[key].time_by_caller[caller] += sum.time;
  }
  if (++partial.lanes == trace_.lanes.lanes_at(trace_.lanes.position_of(rank_)).size()) close_rank(rank_);
  rank_ = no_rank;
}

void CallSiteSums::close_rank(Rank rank) {
  for (const auto& [key, sum] : partial_ranks_.at(rank).rows) {
    Row& row = rows_[key];
    row.all.merge(sum);
    row.time.add(rank, sum.time);
    if (sum.calls == 0) continue;
    const double mean = static_cast<double>(sum.bytes) / static_cast<double>(sum.calls);
    row.least_mean_bytes = std::min(row.least_mean_bytes, mean);
    row.most_mean_bytes = std::max(row.most_mean_bytes, mean);
  }
  partial_ranks_.erase(rank);
}

void CallSiteSums::merge(const CallSiteSums& other) {
  for (const auto& [rank, theirs] : other.partial_ranks_) {
    PartialRank& ours = partial_ranks_[rank];
    ours.lanes += theirs.lanes;
    for (const auto& [key, sum] : theirs.rows) ours.rows[key].merge(sum);
  }
  for (const auto& [key, theirs] : other.rows_) {
    Row& ours = rows_[key];
    ours.all.merge(theirs.all);
    ours.time.merge(theirs.time);
    ours.least_mean_bytes = std::min(ours.least_mean_bytes, theirs.least_mean_bytes);
    ours.most_mean_bytes = std::max(ours.most_mean_bytes, theirs.most_mean_bytes);
    for (const auto& [caller, time] : theirs.time_by_caller) ours.time_by_caller[caller] += time;
  }
}

void CallSiteSums::renumber(const IdMap& ids) {
  const auto moved = [&](const Key& key) { return Key{ids.of(key.function), ids.of(key.site), ids.of(key.caller)}; };
  for (auto& [rank, partial] : partial_ranks_) {
    for (const auto& [key, sum] : std::exchange(partial.rows, {})) partial.rows[moved(key)] = sum;
  }
  for (auto& [key, row] : std::exchange(rows_, {})) {
    for (const auto& [caller, time] : std::exchange(row.time_by_caller, {})) row.time_by_caller[ids.of(caller)] = time;
    rows_[moved(key)] = std::move(row);
  }
}

// Ties go to the first by name.
FunctionId CallSiteSums::main_caller(const Row& row) const {
  const auto weight = [&](const std::pair<const FunctionId, Int128>& one) {
    return std::pair(-one.second, std::string_view(trace_.functions[one.first].name));
  };
  return std::ranges::min_element(row.time_by_caller, {}, weight)->first;
}

CallSites CallSiteSums::result() {
  while (!partial_ranks_.empty()) close_rank(partial_ranks_.begin()->first);
  const std::vector<Rank> ranks = question_.selection.ranks(trace_.lanes);
  CallSites sites;
  for (auto& [key, row] : rows_) {
    const CallSum& all = row.all;
    if (all.calls == 0 && all.time == 0) continue;
    sites.rows.push_back({key.function, key.site, main_caller(row), all.calls, row.time.over(ranks), all.bytes,
                          all.messages, all.carried, std::min(row.least_mean_bytes, row.most_mean_bytes),
                          row.most_mean_bytes});
  }
  std::ranges::sort(sites.rows, {}, [&](const CallSiteRow& row) {
    return std::tuple(-row.time.total, std::string_view(trace_.functions[row.function].name), trace_.sites[row.site],
                      std::string_view(trace_.functions[row.caller].name), row.caller);
  });
  return sites;
}

}  // namespace ranksight
