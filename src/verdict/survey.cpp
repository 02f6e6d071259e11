#include "verdict/survey.hpp"
#include <set>
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

bool is_recorded_without_mpi(const Trace& trace) {
  if (!trace.recorded || !trace.recorded->has_stacks) return false;
  for (std::uint32_t function = 0; function < trace.functions.size(); ++function) {
    if (contains(trace.functions[FunctionId{function}].name, "MPI_")) return false;
  }
  return true;
}

}  // namespace

std::vector<std::size_t> partners_in(const Traffic& traffic, const LaneTable& lanes) {
  using Pairs = std::vector<std::pair<Rank, Rank>>;  // the lower rank first
  Pairs upward;                                      // in order, as the flows are
  Pairs downward;
  for (const Flow& flow : traffic.flows) {
    if (flow.from < flow.to) upward.emplace_back(flow.from, flow.to);
    if (flow.from > flow.to) downward.emplace_back(flow.to, flow.from);
  }
  std::ranges::stable_sort(downward);  // `sort` is at its worst on an all-to-all
  Pairs pairs;
  std::ranges::set_union(upward, downward, std::back_inserter(pairs));
  std::vector<std::size_t> partners(lanes.ranks().size() + 1);
  for (const auto& [rank, other] : pairs) {
    ++partners[lanes.position_of(rank)];
    ++partners[lanes.position_of(other)];
  }
  partners.pop_back();
  return partners;
}

Judged judged_part(const Scope& scope, const Traffic& traffic) {
  Judged judged{.chosen = scope.chosen,
                .is_cut = !scope.window.is_everything(),
                .elapsed = scope.elapsed.end - scope.elapsed.begin,
                .recorded = scope.recorded + scope.coverage.summed(),
                .length = scope.length,
                .all_time = Int128{scope.length} * scope.chosen.size(),
                .follows_waits = !scope.graph.is_empty(),
                .hides_waits = scope.hides_waits(),
                .summed = scope.coverage.summed()};
  const std::vector<std::size_t> partners = partners_in(traffic, scope.trace.lanes);
  const auto usual = static_cast<double>(median_of(partners));
  for (std::uint32_t rank = 0; rank < partners.size(); ++rank) {
    const bool is_master = partners[rank] + 1 >= threshold::least_ranks_round_a_hub &&
                           share(partners[rank], partners.size() - 1) >= threshold::most_ranks &&
                           static_cast<double>(partners[rank]) >= threshold::master_partners * usual;
    judged.ranks.push_back({scope.rank_at(rank), scope.trace.lanes[scope.lanes_of(rank).front()].host, is_master});
  }
  return judged;
}

Gaps gaps_in(const Scope& scope) {
  Gaps gaps{.has_pauses = scope.coverage.has_pauses(),
            .is_own_recording = scope.trace.recorded != nullptr,
            .has_no_work = scope.trace.format == dump_format,
            .ends_early = scope.coverage.ends_early()};
  for (std::uint32_t id = 0; gaps.has_pauses && id < scope.trace.functions.size(); ++id)
    gaps.is_in_cycles = gaps.is_in_cycles || scope.trace.functions[FunctionId{id}].role.is_label;
  for (Warning& warning : scope.trace.diagnostics.warnings()) {
    if (warning.code == "missing_ranks" && !warning.text.empty()) gaps.missing_ranks.push_back(std::move(warning.text));
  }
  if (scope.trace.functions.find(missing_ranks_name))
    gaps.missing_ranks.emplace_back("this export lacks some ranks of its run");
  for (const std::uint32_t rank : scope.coverage.left_out()) gaps.left_out.push_back(scope.rank_at(rank));
  return gaps;
}

Ties ties_in(const Scope& scope) {
  const Graph& graph = scope.graph;
  return {scope.trace.timeline == Timeline::sampled,
          graph.meetings_by_name,
          graph.matched + graph.guessed + graph.unmatched,
          graph.guessed,
          graph.unmatched,
          is_recorded_without_mpi(scope.trace)};
}

std::vector<RankCores> cores_of_ranks(const Scope& scope, const std::vector<RankUse>& ranks) {
  std::vector<RankCores> all(scope.trace.recorded ? ranks.size() : 0);
  for (std::uint32_t rank = 0; rank < all.size(); ++rank) {
    const std::vector<std::uint32_t>& team = ranks[rank].workers.lanes;
    std::set<std::uint32_t> allowed;
    std::set<std::uint32_t> used;
    for (const std::uint32_t lane : team.empty() ? std::vector{scope.graph.first_lane(rank)} : team) {
      const Placement* const placement = scope.trace.recorded->placement_of(scope.trace.lanes.all()[lane]);
      if (!placement) continue;
      allowed.insert(placement->allowed.begin(), placement->allowed.end());
      used.insert(placement->used.begin(), placement->used.end());
    }
    all[rank] = {std::max<std::size_t>(team.size(), 1), {allowed.begin(), allowed.end()}, {used.begin(), used.end()}};
  }
  return all;
}

std::vector<MessageSite> message_sites_of(const Sites& sites, const Trace& trace) {
  std::vector<MessageSite> found;
  for (const SiteRow& row : sites.rows) {
    if (row.operation > Operation::send || row.type == TransferType::local) continue;
    MessageSite& site = found.emplace_back(MessageSite{.operation = row.operation, .bytes = row.tally});
    if (row.site != SiteId::none) site.place = trace.sites[row.site].place();
    if (row.context == ContextId::idle) continue;
    site.function = trace.innermost(row.context).name;
    site.is_timed = is_cooperation(trace.innermost(row.context).role.category);
    const ContextId caller = trace.contexts[row.context].parent;
    if (row.site == SiteId::none)
      site.place = (caller == ContextId::idle ? "" : trace.innermost(caller).name + " > ") + *site.function;
  }
  return found;
}

std::optional<Iterations> iterations_of(const WorkTable& table) {
  if (!table.steps || table.steps->count < 2) return std::nullopt;
  Time longest = 0;
  for (const WorkTable::Row& row : table.rows) {
    if (!row.steps.empty()) longest = std::max(longest, row.steps.last - row.steps.first);
  }
  return Iterations{table.steps->name, table.steps->count, longest / static_cast<Time>(table.steps->count - 1)};
}

}  // namespace ranksight
