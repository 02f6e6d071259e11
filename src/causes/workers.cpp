#include "causes/workers.hpp"

#include <map>

namespace ranksight {
namespace {

// Of the main thread's work. A runtime's helpers do less.
constexpr double least_workers_share = 0.1;

bool shares_the_work(const LaneUse& thread, const LaneUse& main, const Trace& trace) {
  const Time useful = thread.times[Use::work];
  const bool is_in_team = std::ranges::any_of(
      thread.functions, [&](const FunctionUse& one) { return trace.functions[one.function].role.is_of_thread_team; });
  // Samples can miss all the work of a thread that mostly waits for its team.
  const Time engaged = useful + (is_in_team ? thread.times[Use::threading] : 0);
  return (useful > 0 && is_in_team) || (engaged > 0 && share(engaged, main.times[Use::work]) >= least_workers_share);
}

struct FunctionShares {
  Time on_main = 0;
  Time on_helpers = 0;
  Time most = 0;
};

// The main thread works alone in the functions that no helper runs, and while all helpers are outside any.
void describe_team(const LaneUse& main, std::span<const LaneUse> helpers, Time length, ThreadTeam& team) {
  std::map<FunctionId, FunctionShares> functions;
  const bool is_sampled =
      std::ranges::any_of(helpers.front().functions, [](const FunctionUse& one) { return one.sampled > 0; });
  const auto work = is_sampled ? &FunctionUse::sampled : &FunctionUse::work;
  for (const FunctionUse& one : main.functions) functions[one.function] = {one.*work, 0, one.*work};
  Time least_away = length;
  for (const LaneUse& helper : helpers) {
    for (const FunctionUse& one : helper.functions) {
      FunctionShares& shares = functions[one.function];
      shares.on_helpers += one.*work;
      shares.most = std::max(shares.most, one.*work);
    }
    // Samples do not tell a thread that sleeps at a barrier from one outside any region.
    const Time away = length - helper.times[Use::work] - helper.times[Use::threading];
    least_away = is_sampled ? 0 : std::min(least_away, away);
  }
  Time most_alone = 0;
  Time most_uneven = -1;
  for (const auto& [function, shares] : functions) {
    const Time uneven = shares.most - (shares.on_main + shares.on_helpers) / (std::ssize(helpers) + 1);
    if (shares.on_helpers > 0 && uneven > most_uneven)
      std::tie(most_uneven, team.uneven_function) = std::pair(uneven, function);
    if (shares.on_helpers > 0) continue;
    team.serial += shares.on_main;
    if (shares.on_main > most_alone) std::tie(most_alone, team.serial_function) = std::pair(shares.on_main, function);
  }
  if (most_alone == 0) team.serial_function = team.uneven_function;
  const Time main_elsewhere = length - main.times[Use::work] - main.times[Use::threading];
  team.serial =
      std::clamp(least_away - main_elsewhere, std::min(team.serial, main.times[Use::work]), main.times[Use::work]);
}

RankUse use_of_rank(const Scope& scope, const WaitStates& waits, std::uint32_t rank, LaneUseMeter& meter) {
  const std::span<const LaneId> lanes = scope.lanes_of(rank);
  RankUse use{meter.measure(scope, waits, lanes.first(1)), {}, {}};
  std::vector<LaneUse> helpers;
  ThreadTeam team{{scope.graph.first_lane(rank)}, {use.main.times[Use::work]}};
  for (const LaneId& lane : lanes.subspan(1)) {
    if (scope.trace.lanes[lane].kind != LaneKind::thread) continue;
    LaneUse thread = meter.measure(scope, waits, {&lane, 1});
    if (!shares_the_work(thread, use.main, scope.trace)) continue;
    use.helpers.push_back(thread.times);
    team.lanes.push_back(scope.trace.lanes[lane].number);
    team.useful.push_back(thread.times[Use::work]);
    helpers.push_back(std::move(thread));
  }
  if (helpers.empty()) return use;
  describe_team(use.main, helpers, scope.recorded_in(rank, scope.active(rank)), team);
  use.workers = std::move(team);
  for (FunctionUse& function : use.main.functions) function.work += function.threading;
  return use;
}

}  // namespace

std::vector<RankUse> use_of_ranks(const Scope& scope, const WaitStates& waits) {
  PerWorker<LaneUseMeter> meters;
  return scope.map_chosen([&](std::uint32_t rank) { return use_of_rank(scope, waits, rank, meters.local()); });
}

}  // namespace ranksight
