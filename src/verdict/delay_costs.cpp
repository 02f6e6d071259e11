#include "verdict/delay_costs.hpp"

#include <algorithm>
#include <numeric>

namespace ranksight {

Appraiser::Appraiser(const Scope& scope, const WorkTable& table, const WhatIf& what_if,
                     const std::vector<Time>& unexplained)
    : scope_(scope), table_(table), what_if_(what_if), unexplained_(unexplained) {
  std::vector<Time> times;
  times.reserve(scope.chosen.size());
  for (const std::uint32_t rank : scope.chosen) times.push_back(unexplained[rank]);
  std::ranges::sort(times, std::greater());
  if (!times.empty()) much_unexplained_ = times[(times.size() - 1) / 4];
}

const Outcome& Appraiser::outcome_without(std::span<Suspect* const> some, std::span<Suspect* const> more) {
  std::vector<Suspect*> all(some.begin(), some.end());
  all.insert(all.end(), more.begin(), more.end());
  std::vector<const Suspect*> key(all.begin(), all.end());
  std::ranges::sort(key);
  if (const auto known = outcomes_.find(key); known != outcomes_.end()) return known->second;
  std::vector<Relief> reliefs(all.size());
  parallel_for(all.size(), [&](std::size_t at) {
    if (!all[at]->relief) all[at]->relief = relief_from(all[at]->excesses, table_, scope_);
    reliefs[at] = *all[at]->relief;
  });
  return outcomes_.emplace(key, what_if_.without(reliefs)).first->second;
}

Cost Appraiser::followed_cost(std::span<Suspect* const> guilty, std::span<Suspect* const> mended) {
  const Outcome& with = outcome_without(mended, {});
  const Outcome& without = outcome_without(mended, guilty);
  std::vector<bool> is_guilty(scope_.is_chosen.size());
  for (const Suspect* suspect : guilty) is_guilty[suspect->rank()] = true;
  const bool all_guilty = guilty.size() >= scope_.chosen.size() / 2 && guilty.size() > 1;

  Cost cost{.saving = std::max<Time>(0, with.end - without.end)};
  Int128 most = 0;
  for (std::uint32_t rank = 0; rank < is_guilty.size(); ++rank) {
    if (scope_.is_chosen[rank] && (all_guilty || !is_guilty[rank]))
      cost.waiting += without.spared_by_rank[rank] - with.spared_by_rank[rank];
    const Int128 passed_on = without.spared_by_cause[rank] - with.spared_by_cause[rank];
    if (!is_guilty[rank] && passed_on > most) std::tie(most, cost.through) = std::pair(passed_on, rank);
  }
  cost.waiting = std::max<Int128>(cost.waiting, 0);
  if (3 * most < cost.waiting) cost.through.reset();
  most = 0;
  for (std::uint32_t id = 0; id < with.spared_by_function.size(); ++id) {
    const Int128 spared = without.spared_by_function[id] - with.spared_by_function[id];
    if (spared > most) std::tie(most, cost.waiting_in) = std::pair(spared, FunctionId{id});
  }
  return cost;
}

double Appraiser::busiest_work(std::span<Suspect* const> some, std::span<Suspect* const> more) const {
  std::vector<const Suspect*> suspect_at(scope_.is_chosen.size());
  for (const auto suspects : {some, more}) {
    for (const Suspect* suspect : suspects) suspect_at[suspect->rank()] = suspect;
  }
  std::vector<double> busiest(table_.bins());
  for (const std::uint32_t rank : scope_.chosen) {
    for (std::size_t bin = 0; bin < busiest.size(); ++bin) {
      double work = table_.of(rank, table_.total_column())[bin];
      for (const Excess& excess : suspect_at[rank] ? suspect_at[rank]->excesses : std::span<const Excess>())
        work -= excess.by_bin[bin];
      busiest[bin] = std::max(busiest[bin], work);
    }
  }
  double sum = 0;
  for (const double work : busiest) sum += work;
  return sum;
}

Cost Appraiser::cost_of(std::span<Suspect* const> guilty, std::span<Suspect* const> mended) {
  const Suspect& first = *guilty.front();
  const bool followed = !scope_.graph.is_empty();
  Cost cost = followed ? followed_cost(guilty, mended) : Cost{};
  const bool waits_hidden = static_cast<double>(much_unexplained_ - unexplained_[first.rank()]) >= first.amount / 2;
  if (followed && (!waits_hidden || static_cast<double>(cost.saving) >= first.amount / 4)) return cost;
  auto saving = static_cast<Time>(busiest_work(mended, {}) - busiest_work(mended, guilty));
  if (scope_.hides_waits()) {
    const std::span<const float> own = table_.of(first.rank(), table_.total_column());
    const double slack = busiest_work({}, {}) - std::accumulate(own.begin(), own.end(), 0.0);
    saving = std::max(saving, static_cast<Time>(first.amount - slack));
  }
  if (saving <= cost.saving) return cost;
  return {.waiting = Int128{saving} * (std::max(scope_.chosen.size(), guilty.size() + 1) - guilty.size()),
          .saving = saving,
          .weak = true};
}

}  // namespace ranksight
