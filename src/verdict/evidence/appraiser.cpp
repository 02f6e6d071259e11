#include "verdict/evidence/appraiser.hpp"
#include <algorithm>
#include <numeric>
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

Lineup both(Lineup some, const Lineup& more) {
  some.insert(some.end(), more.begin(), more.end());
  return some;
}

// What a quarter of the ranks have at least.
Time much_unexplained(const Judged& judged) {
  std::vector<Time> times;
  times.reserve(judged.chosen.size());
  for (const std::uint32_t rank : judged.chosen) times.push_back(judged.ranks[rank].unexplained);
  std::ranges::sort(times, std::greater());
  return times[(times.size() - 1) / 4];
}

// A rank is held up for as much less as the run is shorter, unless it has less to do.
Int128 waiting_for(const Lineup& guilty, const Outcome& with, const Outcome& without,
                   const std::vector<bool>& is_guilty, const Judged& judged) {
  const bool all_guilty = guilty.size() >= judged.chosen.size() / 2 && guilty.size() > 1;
  Int128 waiting = 0;
  for (const std::uint32_t rank : judged.chosen) {
    if (all_guilty || !is_guilty[rank])
      waiting += with.end - without.end - (without.removed[rank] - with.removed[rank]);
  }
  return std::max<Int128>(waiting, 0);
}

Cost followed_cost(const Lineup& guilty, const Lineup& mended, const Loop& loop, const Judged& judged) {
  // As in the ledger, the waiting is that on an ideal network, where moving data takes long enough to make a
  // difference.
  const bool network_matters = share(much_unexplained(judged), judged.length) >= threshold::least_network_loss;
  const Network network = network_matters ? Network::ideal : Network::as_recorded;
  const Lineup all = both(mended, guilty);
  const std::vector<Outcome> outcomes = loop.events->replay({{mended}, {all}, {mended, network}, {all, network}});
  const Outcome& with = outcomes[0];
  const Outcome& without = outcomes[1];
  std::vector<bool> is_guilty(judged.ranks.size());
  for (const Suspect* suspect : guilty) is_guilty[suspect->rank()] = true;
  Cost cost{waiting_for(guilty, outcomes[2], outcomes[3], is_guilty, judged),
            std::max<Time>(0, with.end - without.end)};
  Int128 most = 0;
  for (std::uint32_t rank = 0; rank < is_guilty.size(); ++rank) {
    const Int128 passed_on = without.spared_by_cause[rank] - with.spared_by_cause[rank];
    if (!is_guilty[rank] && passed_on > most) std::tie(most, cost.through) = std::pair(passed_on, rank);
  }
  if (cost.waiting > 0 && share(most, cost.waiting) < threshold::least_passed_on) cost.through.reset();
  most = 0;
  for (std::uint32_t id = 0; id < with.spared_by_function.size(); ++id) {
    const Int128 spared = without.spared_by_function[id] - with.spared_by_function[id];
    if (spared > most) std::tie(most, cost.waiting_in) = std::pair(spared, FunctionId{id});
  }
  return cost;
}

// Summed over the steps.
double busiest_work(const Lineup& mended, const WorkTable& table, const Judged& judged) {
  Lineup suspect_at(judged.ranks.size());
  for (const Suspect* suspect : mended) suspect_at[suspect->rank()] = suspect;
  std::vector<double> busiest(table.bins);
  for (const std::uint32_t rank : judged.chosen) {
    for (std::size_t bin = 0; bin < busiest.size(); ++bin) {
      double work = table.of(rank, table.total_column())[bin];
      for (const Excess& excess : suspect_at[rank] ? suspect_at[rank]->excesses : std::span<const Excess>())
        work -= excess.by_bin[bin];
      busiest[bin] = std::max(busiest[bin], work);
    }
  }
  return std::accumulate(busiest.begin(), busiest.end(), 0.0);
}

}  // namespace

Cost cost_of(const Lineup& guilty, const Lineup& mended, const Loop& loop, const Judged& judged) {
  const Suspect& first = *guilty.front();
  const Cost cost = judged.follows_waits ? followed_cost(guilty, mended, loop, judged) : Cost{};
  const auto hidden = static_cast<double>(much_unexplained(judged) - judged.ranks[first.rank()].unexplained);
  const bool is_blind = hidden >= threshold::least_hidden_share * first.amount &&
                        static_cast<double>(cost.saving) < threshold::most_blind_saving * first.amount;
  if (judged.follows_waits && !is_blind) return cost;
  const WorkTable& table = loop.work;
  auto saving =
      static_cast<Time>(busiest_work(mended, table, judged) - busiest_work(both(mended, guilty), table, judged));
  if (judged.hides_waits) {
    const double slack = busiest_work({}, table, judged) - table.sum_of(first.rank(), table.total_column());
    saving = std::max(saving, static_cast<Time>(first.amount - slack));
  }
  if (saving <= cost.saving) return cost;
  return {.waiting = Int128{saving} * (std::max(judged.chosen.size(), guilty.size() + 1) - guilty.size()),
          .saving = saving,
          .weak = true};
}

}  // namespace ranksight
