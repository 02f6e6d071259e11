#include "verdict/evidence/suspects.hpp"
#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

std::vector<Suspect> by_rank(std::vector<Excess> excesses) {
  std::map<std::uint32_t, Suspect> ranks;
  for (Excess& excess : excesses) {
    Suspect& suspect = ranks[excess.rank];
    suspect.amount += excess.amount;
    suspect.excesses.push_back(std::move(excess));
  }
  std::vector<Suspect> suspects;
  suspects.reserve(ranks.size());
  for (auto& [rank, suspect] : ranks) suspects.push_back(std::move(suspect));
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::amount);
  return suspects;
}

}  // namespace

Suspects::Suspects(std::vector<Excess> excesses, const Judged& judged) {
  std::ranges::stable_sort(excesses, std::greater(), &Excess::amount);
  std::map<Occasion, std::vector<Excess>> groups;
  for (Excess& excess : excesses) {
    if (excess.amount < threshold::least_certain_cost * static_cast<double>(judged.length)) continue;
    if (!excess.by_role) {
      groups[excess.occasion].push_back(std::move(excess));
    } else if (jobs.size() < threshold::most_jobs) {
      jobs.push_back({{excess}, excess.amount});
    }
  }
  steady = by_rank(std::move(groups[Occasion::steady]));
  spiking = by_rank(std::move(groups[Occasion::spikes]));
  starting = by_rank(std::move(groups[Occasion::start_up]));
  std::erase_if(spiking,
                [this](const Suspect& one) { return std::ranges::count(steady, one.rank(), &Suspect::rank) > 0; });
}

Lineup Suspects::notably_steady() const { return notable(steady, threshold::notable_steady_share); }

std::size_t Suspects::steady_standing_out() const {
  const Lineup all = notably_steady();
  if (all.size() <= threshold::most_accused) return all.size();
  std::size_t count = 0;
  while (all[count]->amount >= threshold::least_standing_out * all[threshold::most_accused]->amount) ++count;
  return count;
}

bool Suspects::spikes_are_widespread(const Judged& judged) const {
  return notable(spiking, threshold::notable_spike_share).size() >=
         std::min(threshold::least_wandering_ranks, judged.chosen.size());
}

Lineup notable(const std::vector<Suspect>& suspects, double least_share) {
  Lineup chosen;
  for (const Suspect& suspect : suspects) {
    if (suspect.amount >= least_share * suspects.front().amount) chosen.push_back(&suspect);
  }
  return chosen;
}

std::size_t bins_struck(std::span<const Suspect> suspects) {
  std::set<std::size_t> bins;
  for (const Suspect& suspect : suspects) {
    for (const Excess& excess : suspect.excesses) {
      for (std::size_t bin = 0; bin < excess.by_bin.size(); ++bin) {
        if (excess.by_bin[bin] != 0) bins.insert(bin);
      }
    }
  }
  return bins.size();
}

}  // namespace ranksight
