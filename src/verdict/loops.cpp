#include "verdict/loops.hpp"
#include <map>
#include <set>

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
  IndexedEvents(const Scope& scope, const WorkWalker& walker, const Pricer& pricer,
                const std::optional<Outcome>& on_ideal_network)
      : scope_(scope), walker_(walker), pricer_(pricer), stops_(walker.table(), scope.chosen) {
    outcomes_[{{}, Network::as_recorded}] = pricer.baseline();
    if (on_ideal_network) outcomes_[{{}, Network::ideal}] = *on_ideal_network;
  }

  std::vector<Outcome> replay(std::vector<Trial> trials) const override {
    std::vector<Trial> unknown;
    std::vector<Cure> cures;
    for (Trial& trial : trials) {
      const Lineup as_given = trial.without;
      std::ranges::sort(trial.without);
      if (!outcomes_.try_emplace(trial).second) continue;
      unknown.push_back(trial);
      cures.push_back(cure_for(as_given, trial.network));
    }
    std::vector<Outcome> outcomes = pricer_.play_all(std::move(cures));
    for (std::size_t at = 0; at < unknown.size(); ++at) outcomes_[unknown[at]] = std::move(outcomes[at]);
    outcomes.clear();
    for (const Trial& trial : trials) outcomes.push_back(outcomes_[trial]);
    return outcomes;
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
  Cure cure_for(const Lineup& suspects, Network network) const {
    for (const Suspect* suspect : suspects) reliefs_.try_emplace(suspect);
    parallel_for(suspects.size(), [&](std::size_t at) {
      if (std::optional<Relief>& relief = reliefs_.at(suspects[at]); !relief) relief = relief_from(*suspects[at]);
    });
    Cure cure = network == Network::ideal ? pricer_.ideal_network() : Cure{};
    for (const Suspect* suspect : suspects) cure.reliefs.push_back(&reliefs_.at(suspect).value());
    return cure;
  }

  Relief relief_from(const Suspect& suspect) const {
    Relief relief(scope_, suspect.rank());
    if (!scope_.is_own(suspect.rank())) return relief;
    std::vector<double> by_bin(walker_.table().bins);
    std::uint64_t columns = 0;
    for (const Excess& excess : suspect.excesses) {
      std::ranges::transform(by_bin, excess.by_bin, by_bin.begin(), std::plus());
      columns |= std::uint64_t{1} << excess.column;
    }
    walker_.take_out(by_bin, columns, stops_, relief);
    relief.close();
    return relief;
  }

  const Scope& scope_;
  const WorkWalker& walker_;
  const Pricer& pricer_;
  StopComparison stops_;
  mutable std::map<const Suspect*, std::optional<Relief>> reliefs_;
  mutable std::map<Trial, Outcome> outcomes_;
};

}  // namespace

LoopFinder::LoopFinder(const WorkSource& main_threads, const Pricer& pricer, std::vector<LaneUse> uses,
                       const std::string& step)
    : scope_(main_threads.scope), pricer_(pricer) {
  // Functions that recur apart from one loop's steps are judged by the steps of their own loop.
  std::optional<Steps> steps = find_steps(scope_, uses, step);
  while (walkers_.empty() || steps) {
    if (steps) steps->of_main_loop = walkers_.empty();
    Walked& walked = walkers_.emplace_back(Walked{{main_threads, uses, steps}});
    std::vector<FunctionId> apart = keep_recurring(uses, walked.walker.functions_apart());
    steps = walkers_.size() < threshold::most_loops ? find_steps(scope_, uses, "") : std::nullopt;
    if (steps) walked.of_later_loop = std::move(apart);
  }
}

std::vector<Relief> LoopFinder::even_work() const {
  const WorkWalker& walker = walkers_.front().walker;
  const WorkTable& table = walker.table();
  const StopComparison stops(table, scope_.chosen);
  std::vector<double> means(table.bins);
  for (const std::uint32_t rank : scope_.chosen)
    std::ranges::transform(means, table.of(rank, table.total_column()), means.begin(), std::plus());
  for (double& mean : means) mean /= static_cast<double>(scope_.chosen.size());
  return pricer_.reliefs([&](std::uint32_t rank, Relief& relief) {
    std::vector<double> extra(table.bins);
    std::ranges::transform(table.of(rank, table.total_column()), means, extra.begin(),
                           [](double work, double mean) { return std::max(0.0, work - mean); });
    if (std::ranges::max(extra) > 0) walker.take_out(extra, std::uint64_t{1} << table.total_column(), stops, relief);
  });
}

std::vector<Loop> LoopFinder::loops(const Judged& judged, const std::optional<Outcome>& on_ideal_network) const {
  std::vector<Loop> loops;
  if (judged.chosen.size() < 2) return loops;
  for (const auto& [walker, of_later_loop] : walkers_) {
    const WorkTable& table = walker.table();
    std::vector<Excess> excesses = find_excesses(judged, scope_.trace.functions, table);
    std::erase_if(excesses, [&](const Excess& one) {
      return one.column != table.total_column() &&
             std::ranges::binary_search(of_later_loop, table.functions[one.column]);
    });
    loops.push_back({table,
                     {table, judged.chosen},
                     {std::move(excesses), judged, table},
                     std::make_unique<IndexedEvents>(scope_, walker, pricer_, on_ideal_network)});
  }
  return loops;
}

}  // namespace ranksight
