#include "analysis/profile.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "analysis/gaps.hpp"
#include "analysis/timer_figures.hpp"
#include "model/name_order.hpp"
#include "model/recorded.hpp"
#include "model/unrecorded.hpp"

namespace ranksight {

const Function& ProfileRow::function_in(const Trace& trace) const {
  return is_gap() ? gap_function() : trace.functions[function];
}

std::vector<std::string> ProfileRow::path_in(const Trace& trace) const {
  return is_gap() ? std::vector{gap_function().name} : trace.path(context);
}

void ProfileSums::RowSum::merge(const RowSum& other) {
  inclusive += other.inclusive;
  exclusive += other.exclusive;
  calls += other.calls;
}

std::uint32_t ProfileSums::row_of(ContextId context) const {
  return question_.tree ? raw(context) : raw(trace_.contexts[context].function);
}

// Recursion counts once, at the outermost call.
bool ProfileSums::counts_as_inclusive(ContextId context) const {
  return question_.tree || !trace_.contexts[context].recursive;
}

void ProfileSums::begin_lane(LaneId lane) {
  lane_ = lane;
  selected_ = trace_.lanes[lane].kind != LaneKind::side && question_.selection.includes(trace_.lanes[lane]);
  latest_ = {};
  pauses_ = pauses_of(trace_, trace_.lanes[lane].rank);
  paused_in_calls_ = 0;
}

void ProfileSums::note_paused_calls(std::span<const Step> steps) {
  Step before = latest_;
  for (const Step& step : steps) {
    if (before.context != ContextId::idle)
      paused_in_calls_ += step.time - before.time - unpaused_time(pauses_, {before.time, step.time});
    before = step;
  }
}

// Flattened, because gcc would otherwise make a call for each step's look-up.
[[gnu::flatten]] void ProfileSums::add(const Batch& batch) {
  if (!selected_) return;
  lane_paths_.allow(trace_.contexts.size());
  lane_rows_.allow(question_.tree ? trace_.contexts.size() : trace_.functions.size());
  if (!pauses_.empty()) note_paused_calls(batch.steps);
  if (!batch.steps.empty()) {
    PathSum* current = &lane_paths_[raw(latest_.context)];
    Time since = latest_.context == ContextId::idle ? batch.steps.front().time : latest_.time;
    for (const Step& step : batch.steps) {
      current->exclusive += step.time - since;
      since = step.time;
      current = &lane_paths_[raw(step.context)];
      current->calls += step.kind == StepKind::enter ? 1 : 0;
    }
    latest_ = batch.steps.back();
  }
  for (const PathTotal& total : batch.totals) {
    PathSum& path = lane_paths_[raw(total.context)];
    path.exclusive += total.time;
    path.calls += total.calls;
  }
  for (const Overlap& overlap : batch.overlaps) {
    if (counts_as_inclusive(overlap.context))
      lane_rows_[row_of(overlap.context)].inclusive += overlap.end - overlap.cut;
  }
}

// They take the place of the lane's holes.
void ProfileSums::take_sums() {
  if (trace_.recorded->holes.empty()) return;
  lane_paths_.allow(trace_.contexts.size());
  for (const std::uint32_t key : lane_paths_.keys()) {
    if (trace_.innermost(ContextId{key}).name == summed_name) lane_paths_[key].exclusive = 0;
  }
  for (const SummedPath& sum : trace_.recorded->path_sums_of(lane_)) {
    lane_paths_[raw(sum.context)].exclusive += sum.time;
    lane_paths_[raw(sum.context)].calls += sum.calls;
  }
}

void ProfileSums::sum_paths_into_rows() {
  for (std::size_t next = 0; next < lane_paths_.keys().size(); ++next) {
    lane_paths_[raw(trace_.contexts[ContextId{lane_paths_.keys()[next]}].parent)];
  }
  std::ranges::sort(lane_paths_.keys(), std::greater());
  for (const std::uint32_t key : lane_paths_.keys()) {
    const ContextId context{key};
    if (context == ContextId::idle) continue;
    const PathSum& path = lane_paths_[key];
    const Time inclusive = path.exclusive + path.below;
    lane_paths_[raw(trace_.contexts[context].parent)].below += inclusive;
    lane_rows_[row_of(context)].merge({counts_as_inclusive(context) ? inclusive : 0, path.exclusive, path.calls});
  }
}

void ProfileSums::note_load() {
  MainLane& main = main_lanes_.emplace_back(MainLane{{trace_.lanes[lane_].rank}, -paused_in_calls_});
  for (const std::uint32_t key : lane_paths_.keys()) {
    if (ContextId{key} == ContextId::idle) continue;
    const Role& role = trace_.innermost(ContextId{key}).role;
    const Time time = lane_paths_[key].exclusive;
    main.in_calls += time;
    if (role.category == Category::idle) continue;
    const bool is_tracers = role.stage == Stage::flush || role.stage == Stage::untraced;
    main.load.exclusive.at(raw(is_tracers ? Category::overhead : role.category)) += time;
  }
}

void ProfileSums::end_lane() {
  if (!selected_) return;
  const Rank rank = trace_.lanes[lane_].rank;
  const std::span<const LaneId> lanes = trace_.lanes.lanes_at(trace_.lanes.position_of(rank));
  if (trace_.recorded && question_.cut.window.is_everything()) take_sums();
  sum_paths_into_rows();
  if (lanes.front() == lane_) note_load();
  if (lanes.size() == 1) {
    for (const std::uint32_t row : lane_rows_.keys()) add_to_spread(rank, row, lane_rows_[row]);
  } else {
    PartialRank& partial = partial_ranks_[rank];
    for (const std::uint32_t row : lane_rows_.keys()) partial.rows[row].merge(lane_rows_[row]);
    if (++partial.lanes == lanes.size()) close_rank(rank);
  }
  lane_paths_.clear();
  lane_rows_.clear();
}

void ProfileSums::add_to_spread(Rank rank, std::uint32_t row, const RowSum& sum) {
  if (row >= rows_.size()) rows_.resize(row + 1);
  rows_[row].calls += sum.calls;
  rows_[row].inclusive.add(rank, sum.inclusive);
  rows_[row].exclusive.add(rank, sum.exclusive);
}

void ProfileSums::close_rank(Rank rank) {
  for (const auto& [row, sum] : partial_ranks_.at(rank).rows) add_to_spread(rank, static_cast<std::uint32_t>(row), sum);
  partial_ranks_.erase(rank);
}

void ProfileSums::merge(ProfileSums& other) {
  for (const auto& [rank, theirs] : other.partial_ranks_) {
    PartialRank& ours = partial_ranks_[rank];
    ours.lanes += theirs.lanes;
    for (const auto& [row, sum] : theirs.rows) ours.rows[row].merge(sum);
  }
  rows_.resize(std::max(rows_.size(), other.rows_.size()));
  for (std::size_t row = 0; row < other.rows_.size(); ++row) {
    rows_[row].calls += other.rows_[row].calls;
    rows_[row].inclusive.merge(other.rows_[row].inclusive);
    rows_[row].exclusive.merge(other.rows_[row].exclusive);
  }
  main_lanes_.insert(main_lanes_.end(), other.main_lanes_.begin(), other.main_lanes_.end());
}

void ProfileSums::renumber(const IdMap& ids) {
  const auto moved = [&](std::uint64_t row) {
    const auto id = static_cast<std::uint32_t>(row);
    return question_.tree ? raw(ids.of(ContextId{id})) : raw(ids.of(FunctionId{id}));
  };
  for (auto& [rank, partial] : partial_ranks_) {
    for (const auto& [row, sum] : std::exchange(partial.rows, {})) partial.rows[moved(row)] = sum;
  }
  std::vector<RowSpread> rows(question_.tree ? trace_.contexts.size() : trace_.functions.size());
  for (std::size_t row = 0; row < rows_.size(); ++row) rows[moved(row)] = std::move(rows_[row]);
  rows_ = std::move(rows);
}

void ProfileSums::add_loads_and_gaps(Profile& profile, std::span<const Rank> ranks) const {
  std::vector<MainLane> mains;
  for (const Rank rank : ranks) mains.push_back({{rank}});
  for (const MainLane& main : main_lanes_)
    mains[static_cast<std::size_t>(std::ranges::lower_bound(ranks, main.load.rank) - ranks.begin())] = main;
  const bool has_gaps = shows_gaps(trace_);
  SpreadSum gaps;
  for (auto& [load, in_calls] : mains) {
    const LaneId lane = trace_.lanes.lanes_at(trace_.lanes.position_of(load.rank)).front();
    const Time gap = has_gaps ? std::max<Time>(0, watched_time(trace_, lane, question_.cut.of(lane)) - in_calls) : 0;
    gaps.add(load.rank, gap);
    load.exclusive.at(raw(Category::compute)) += gap;
    profile.loads.push_back(load);
  }
  const Spread time = gaps.over(ranks);
  if (time.total > 0) profile.rows.push_back({.inclusive = time, .exclusive = time});
  profile.busy += time.total;
}

bool Profile::has_share(const ProfileRow& row, const Trace& trace) const {
  const Function& function = row.function_in(trace);
  return !function.role.is_label || (tree && function.name.starts_with(step_label));
}

Profile Profile::without_labels(const Trace& trace) const {
  Profile rest = *this;
  std::erase_if(rest.rows, [&](const ProfileRow& row) { return !has_share(row, trace); });
  return rest;
}

Profile ProfileSums::result() {
  while (!partial_ranks_.empty()) close_rank(partial_ranks_.begin()->first);
  const std::vector<Rank> ranks = question_.selection.ranks(trace_.lanes);
  Profile profile{.tree = question_.tree};
  const auto add_row = [&](FunctionId function, ContextId context, std::uint32_t key) {
    if (key >= rows_.size()) return;
    RowSpread& sums = rows_[key];
    const ProfileRow row{function, context, sums.calls, sums.inclusive.over(ranks), sums.exclusive.over(ranks)};
    if (row.calls > 0 || row.inclusive.total > 0) profile.rows.push_back(row);
    if (profile.has_share(row, trace_)) profile.busy += row.exclusive.total;
  };
  if (question_.tree) {
    for (const ContextId context : contexts_by_name(trace_))
      add_row(trace_.contexts[context].function, context, raw(context));
  } else {
    for (const FunctionId function : functions_by_name(trace_)) add_row(function, ContextId::idle, raw(function));
  }
  if (question_.cut.window.is_everything()) add_timer_figures(profile, trace_, question_.selection);
  add_loads_and_gaps(profile, ranks);
  std::ranges::stable_sort(profile.rows, std::greater(),
                           [](const ProfileRow& row) { return std::pair(row.exclusive.total, row.inclusive.total); });
  return profile;
}

}  // namespace ranksight
