#include "verdict/detectors/slow_rank.hpp"
#include <algorithm>
#include "verdict/evidence/delay_weighing.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

// A busy machine takes a few time slices from one rank by chance, which in a short run looks like a sure excess.
double least_cost_beyond_chance(const Excess& excess, const Judged& judged) {
  const auto struck = static_cast<double>(std::ssize(excess.by_bin) - std::ranges::count(excess.by_bin, 0.0F));
  if (excess.amount < threshold::shortest_slice_ns * struck) return 0;
  return std::min(threshold::chance_slices_ns / static_cast<double>(judged.length), threshold::least_slices_cost);
}

double least_cost_for(const Suspect& suspect, const Evidence& evidence) {
  const Excess& main = suspect.excesses.front();
  if (evidence.judged.chosen.size() <= threshold::few_peers && main.amount < threshold::most_drift * main.usual)
    return 2 * evidence.least_share(threshold::least_plain_loss);
  if (main.occasion == Occasion::spikes && bins_struck({&suspect, 1}) == 1) return threshold::least_one_off_cost;
  if (main.occasion == Occasion::spikes || main.by_bin.size() < threshold::least_steps)
    return threshold::least_lone_cost;
  return main.significance >= threshold::certain_errors ? threshold::least_certain_cost : threshold::least_steady_cost;
}

// As with particles or a mesh, whose parts may have any size. On a regular grid, all messages of a site are alike.
bool has_irregular_parts(const Evidence& evidence) {
  Int128 all = 0;
  Int128 varying = 0;
  for (const MessageSite& site : evidence.message_sites) {
    all += site.bytes.total;
    if (site.bytes.min < site.bytes.max) varying += site.bytes.total;
  }
  return share(varying, all) >= threshold::least_varying_traffic;
}

// Whether it has a larger part of the problem, which is for `imbalance` to tell. Its host is no slower, since another
// rank is on it too.
bool has_larger_part(const Suspect& suspect, const Loop& loop, const Evidence& evidence) {
  const Judged& judged = evidence.judged;
  const std::string& host = judged.ranks[suspect.rank()].host;
  const double work = loop.work.sum_of(suspect.rank(), loop.work.total_column());
  const double half_as_uneven = 1 + suspect.amount / std::max(work - suspect.amount, 1.0) / 2;
  return judged.chosen.size() <= threshold::most_ranks_to_share_out && !host.empty() &&
         std::ranges::none_of(judged.ranks, &JudgedRank::is_master) &&
         std::ranges::count(judged.ranks, host, &JudgedRank::host) > 1 && has_irregular_parts(evidence) &&
         loop.stops.cells_above(suspect.rank(), half_as_uneven, threshold::least_share_of_a_place * suspect.amount) >
             1 &&
         evidence.ledger.share_of(Cause::imbalance) >= threshold::least_plain_loss;
}

// Time without a core is estimated from samples, so some of it can pass for work.
bool may_be_starving(const Suspect& suspect, const Judged& judged) {
  const Time most = std::ranges::max_element(judged.ranks, {}, &JudgedRank::starved)->starved;
  return share(most, judged.length) >= threshold::least_starved_share && 2 * suspect.amount < static_cast<double>(most);
}

// Of the first `count`. Two slow ranks hide each other, so each is judged in a run in which the others are mended.
void accuse(const Lineup& suspects, std::size_t count, const Loop& loop, const Evidence& evidence,
            std::vector<Found<SlowRank>>& found) {
  Lineup accused;
  std::vector<Rank> ranks;
  for (const Suspect* suspect : std::span(suspects).first(count)) {
    if (may_be_starving(*suspect, evidence.judged)) continue;
    const double least_cost = std::max(least_cost_for(*suspect, evidence),
                                       least_cost_beyond_chance(suspect->excesses.front(), evidence.judged));
    Charge charge{.guilty = {suspect}, .least_cost = least_cost, .mended = suspects, .has_pattern = true};
    std::erase(charge.mended, suspect);
    const bool is_steady = suspect->excesses.front().occasion == Occasion::steady;
    if ((is_steady && has_larger_part(*suspect, loop, evidence)) || !press(charge, loop, evidence, found)) continue;
    accused.push_back(suspect);
    ranks.push_back(evidence.judged.ranks[suspect->rank()].rank);
  }
  if (accused.empty()) return;
  std::ranges::sort(ranks);
  const Cost together = cost_of(accused, {}, loop, evidence.judged);
  const std::span<Found<SlowRank>> own = std::span(found).last(accused.size());
  Int128 apart = 0;
  for (const Found<SlowRank>& one : own) apart += one.lost.value_or(0);
  for (Found<SlowRank>& one : own) {
    one.saving = together.saving;
    one.lost = static_cast<Int128>(share(one.lost.value_or(0), apart) *
                                   static_cast<double>(evidence.on_all_workers(together.waiting)));
    one.facts.saved_with = ranks;
  }
}

}  // namespace

std::vector<Found<SlowRank>> SlowRank::find(const Evidence& evidence) {
  std::vector<Found<SlowRank>> found;
  for (const Loop& loop : evidence.loops) {
    const Suspects& suspects = loop.suspects;
    accuse(suspects.notably_steady(), suspects.standing_out, loop, evidence, found);
    const Lineup spiking = notable(suspects.spiking, threshold::notable_spike_share);
    if (!spiking.empty() && !suspects.spikes_are_widespread(evidence.judged) &&
        spiking.front()->excesses.front().significance >= threshold::certain_errors)
      accuse(spiking, evidence.judged.chosen.size() > 2 || found.empty() ? spiking.size() : 0, loop, evidence, found);
  }
  return found;
}

}  // namespace ranksight
