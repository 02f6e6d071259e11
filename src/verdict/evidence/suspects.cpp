#include "verdict/evidence/suspects.hpp"
#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>
#include "base/statistics.hpp"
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

// Whether many of the steps within it are as quick as the others', so that it is a run of single delays.
bool is_broken(const Excess& excess) {
  std::size_t struck = 0;
  std::size_t spared = 0;
  const float most = std::ranges::max(excess.by_bin);
  for (const float extra : excess.by_bin) {
    struck += extra != 0 ? 1 : 0;
    spared += extra != 0 && static_cast<double>(extra) < threshold::idle_share * static_cast<double>(most) ? 1 : 0;
  }
  return share(spared, struck) >= threshold::least_spared_steps;
}

// Among ranks that are delayed now and then, one that is so a little more often is no culprit.
void join_wandering_delays(std::vector<Excess>& steady, std::vector<Excess>& spikes) {
  if (spikes.empty()) return;
  const double most = spikes.front().amount;
  const bool are_several = std::ranges::count(spikes, spikes.front().rank, &Excess::rank) < std::ssize(spikes);
  const auto joins = [&](const Excess& one) {
    const bool is_brief =
        share(std::ranges::count(one.by_bin, 0.0F), one.by_bin.size()) >= 1 - threshold::least_spared_steps;
    return one.amount < threshold::most_luckless * most && (is_broken(one) || (is_brief && are_several));
  };
  for (Excess one : steady) {
    if (!joins(one)) continue;
    const float largest = std::ranges::max(one.by_bin);
    std::ranges::replace_if(
        one.by_bin, [&](double extra) { return extra < threshold::idle_share * static_cast<double>(largest); }, 0.0F);
    one.occasion = Occasion::spikes;
    spikes.push_back(std::move(one));
  }
  std::erase_if(steady, joins);
}

// How far the ranks that are not accused are from their median, on average, where an excess lies.
double deviation_of_rest(const Excess& excess, std::span<const Suspect* const> accused, const Judged& judged,
                         const WorkTable& table) {
  std::vector<double> sums;
  for (const std::uint32_t rank : judged.chosen) {
    if (judged.ranks[rank].is_master || std::ranges::count(accused, rank, &Suspect::rank) > 0) continue;
    double sum = 0;
    for (std::size_t bin = 0; bin < table.bins; ++bin)
      sum += excess.by_bin[bin] == 0 ? 0 : table.of(rank, excess.column)[bin];
    if (sum > 0) sums.push_back(sum);
  }
  const double middle = median_of(sums);
  double deviation = 0;
  for (const double sum : sums) deviation += std::abs(sum - middle) / static_cast<double>(sums.size());
  return deviation;
}

std::size_t count_standing_out(const Lineup& all, const Judged& judged, const WorkTable& table) {
  const std::size_t minority = std::max<std::size_t>(1, (judged.chosen.size() - 1) / 2);
  for (std::size_t count = std::min({all.size(), minority, threshold::most_accused}); count > 0; --count) {
    const Suspect& last = *all[count - 1];
    if (count < all.size() && last.amount < threshold::least_standing_out * all[count]->amount) continue;
    const Excess& main = last.excesses.front();
    if (main.amount >=
        threshold::least_deviations * deviation_of_rest(main, std::span(all).first(count), judged, table))
      return count;
  }
  return 0;
}

}  // namespace

Suspects::Suspects(std::vector<Excess> excesses, const Judged& judged, const WorkTable& table) {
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
  join_wandering_delays(groups[Occasion::steady], groups[Occasion::spikes]);
  steady = by_rank(std::move(groups[Occasion::steady]));
  spiking = by_rank(std::move(groups[Occasion::spikes]));
  starting = by_rank(std::move(groups[Occasion::start_up]));
  std::erase_if(spiking,
                [this](const Suspect& one) { return std::ranges::count(steady, one.rank(), &Suspect::rank) > 0; });
  standing_out = count_standing_out(notably_steady(), judged, table);
}

Lineup Suspects::notably_steady() const { return notable(steady, threshold::notable_steady_share); }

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
