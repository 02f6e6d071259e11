#include "verdict/loops.hpp"
#include <map>
#include <set>
#include "causes/gpu_use.hpp"
#include "verdict/evidence/thresholds.hpp"
#include "verdict/steps.hpp"

namespace ranksight {
namespace {

// Leaves those of `functions` that are called again and again.
std::vector<FunctionId> keep_recurring(std::vector<LaneUse>& uses, const std::vector<FunctionId>& functions) {
  std::set<FunctionId> kept;
  for (LaneUse& use : uses) {
    std::erase_if(use.functions, [&](const FunctionUse& one) {
      return one.calls < threshold::least_steps || !std::ranges::binary_search(functions, one.function);
    });
    for (const FunctionUse& one : use.functions) kept.insert(one.function);
  }
  return {kept.begin(), kept.end()};
}

// Keeps what it has worked out, since detectors ask alike.
class IndexedEvents final : public LoopEvents {
 public:
  IndexedEvents(const Scope& scope, const WorkWalker& walker, const Replay& replay)
      : scope_(scope), walker_(walker), replay_(replay) {}

  Outcome replay_without(const Lineup& suspects) const override {
    Lineup key = suspects;
    std::ranges::sort(key);
    if (const auto known = outcomes_.find(key); known != outcomes_.end()) return known->second;
    for (const Suspect* suspect : suspects) reliefs_.try_emplace(suspect);
    std::vector<const Relief*> reliefs(suspects.size());
    parallel_for(suspects.size(), [&](std::size_t at) {
      std::optional<Relief>& relief = reliefs_.at(suspects[at]);
      reliefs[at] = relief ? &*relief : &relief.emplace(walker_.relief_from(suspects[at]->excesses));
    });
    return outcomes_.emplace(key, replay_.without(reliefs)).first->second;
  }

  Window window_of_steps(std::uint32_t rank, std::size_t first, std::size_t count) const override {
    return walker_.window_of_steps(rank, first, count);
  }

  std::vector<std::uint32_t> lanes_of(std::uint32_t rank) const override {
    std::vector<std::uint32_t> numbers;
    for (const LaneId lane : walker_.lanes_of(rank)) numbers.push_back(scope_.trace.lanes[lane].number);
    return numbers;
  }

 private:
  const Scope& scope_;
  const WorkWalker& walker_;
  const Replay& replay_;
  mutable std::map<const Suspect*, std::optional<Relief>> reliefs_;
  mutable std::map<Lineup, Outcome> outcomes_;
};

}  // namespace

LoopFinder::LoopFinder(const Scope& scope, const Replay& replay, const std::vector<LaneUse>& main_threads,
                       bool compares_gpus, const std::string& step)
    : scope_(scope), replay_(replay) {
  const auto main_thread = [&scope](std::uint32_t rank) { return std::vector{scope.lanes_of(rank).front()}; };
  // Functions that recur apart from one loop's steps are judged by the steps of their own loop.
  std::vector<LaneUse> unjudged = main_threads;
  std::optional<Steps> steps = find_steps(scope, unjudged, step);
  while (walkers_.empty() || steps) {
    if (steps) steps->of_main_loop = walkers_.empty();
    auto& [walker, of_later_loop] = walkers_.emplace_back(WorkWalker(scope, main_thread, unjudged, steps), 0);
    std::vector<FunctionId> apart = keep_recurring(unjudged, walker.functions_apart());
    steps = walkers_.size() < threshold::most_loops ? find_steps(scope, unjudged, "") : std::nullopt;
    if (steps) of_later_loop = std::move(apart);
  }
  if (!compares_gpus) return;
  const auto streams = [&scope](std::uint32_t rank) { return gpu_lanes_of(scope, rank); };
  walkers_.emplace_back(WorkWalker(scope, streams, use_of_lanes(scope, streams), std::nullopt), 0);
}

std::vector<Loop> LoopFinder::loops(const Judged& judged) const {
  std::vector<Loop> loops;
  if (judged.chosen.size() < 2) return loops;
  for (const auto& [walker, of_later_loop] : walkers_) {
    const WorkTable& table = walker.table();
    std::vector<Excess> excesses = find_excesses(judged, scope_.trace.functions, table);
    std::erase_if(excesses, [&](const Excess& one) {
      return std::ranges::binary_search(of_later_loop, table.functions[one.column]);
    });
    loops.push_back({table, {std::move(excesses), judged}, std::make_unique<IndexedEvents>(scope_, walker, replay_)});
  }
  return loops;
}

}  // namespace ranksight
