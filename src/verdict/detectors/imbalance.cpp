#include "verdict/detectors/imbalance.hpp"

#include <algorithm>

#include "verdict/evidence/evidence.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

// Summed over the steps: how much more of a column the busiest rank has than the mean.
double unevenness(const WorkTable& table, std::span<const std::uint32_t> ranks, std::size_t column) {
  double sum = 0;
  for (std::size_t bin = 0; bin < table.bins; ++bin) {
    double all = 0;
    double most = 0;
    for (const std::uint32_t rank : ranks) {
      const auto work = static_cast<double>(table.of(rank, column)[bin]);
      all += work;
      most = std::max(most, work);
    }
    sum += most - all / static_cast<double>(ranks.size());
  }
  return sum;
}

void name_the_work(const Evidence& evidence, const Loop& loop, std::uint32_t busiest, Found<Imbalance>& found) {
  const WorkTable& table = loop.work;
  double most = threshold::leading_share * unevenness(table, evidence.judged.chosen, table.total_column());
  for (std::size_t column = 0; column < table.functions.size(); ++column) {
    const double uneven = unevenness(table, evidence.judged.chosen, column);
    if (uneven <= most) continue;
    most = uneven;
    found.focus.function = evidence.name_of(table.functions[column]);
    found.focus.place = evidence.place_of(evidence.functions[table.functions[column]].defined_at);
    found.facts.is_between_calls = !found.focus.function;
  }
  if (!found.facts.is_between_calls || found.facts.moves) return;
  const auto extra = static_cast<double>(found.facts.most - found.facts.least);
  std::vector<std::uint32_t> lighter;
  std::ranges::copy_if(evidence.judged.chosen, std::back_inserter(lighter), [&](std::uint32_t rank) {
    return table.sum_of(rank, table.total_column()) <= static_cast<double>(found.facts.mean);
  });
  found.facts.sampled = evidence.sampled.excess_of(busiest, extra / 2, lighter);
  if (found.facts.sampled) {
    found.focus.function = evidence.name_of(found.facts.sampled->function);
    found.focus.place = evidence.place_of(evidence.functions[found.facts.sampled->function].defined_at);
    return;
  }
  found.facts.before = loop.stops.main_stop(busiest, table.total_column());
  if (found.facts.before) found.focus.place = found.facts.before->place;
}

}  // namespace

std::vector<Found<Imbalance>> Imbalance::find(const Evidence& evidence) {
  const Ledger& ledger = evidence.ledger;
  if (evidence.loops.empty() || ledger.share_of(Cause::imbalance) < threshold::least_lasting_loss) return {};
  const Loop& loop = evidence.loops.front();
  const std::vector<std::uint32_t>& ranks = evidence.judged.chosen;
  const auto work_of = [&](std::uint32_t rank) { return loop.work.sum_of(rank, loop.work.total_column()); };
  double mean = 0;
  for (const std::uint32_t rank : ranks) mean += work_of(rank) / static_cast<double>(ranks.size());
  const auto [laziest, busiest] = std::ranges::minmax(ranks, {}, work_of);
  const Time saving = ledger.span_of(ledger[Cause::imbalance]);

  Imbalance facts{.moves = work_of(busiest) - mean < threshold::least_steady_part * static_cast<double>(saving),
                  .mean = static_cast<Time>(mean),
                  .most = static_cast<Time>(work_of(busiest)),
                  .least = static_cast<Time>(work_of(laziest)),
                  .weak = !evidence.judged.follows_waits};
  if (!evidence.waits.empty() && evidence.waits.front().split.waiting() > 0)
    facts.waiting_in = evidence.waits.front().name;
  std::vector<std::uint32_t> heavy;
  for (const std::uint32_t rank : ranks) {
    if (!facts.moves && work_of(rank) >= std::min(threshold::more_than_its_share * mean, work_of(busiest)))
      heavy.push_back(rank);
    if (work_of(rank) < threshold::idle_share * mean) facts.idle.push_back(evidence.judged.ranks[rank].rank);
  }
  const bool has_many_suspects =
      ranks.size() > threshold::few_peers && !loop.suspects.steady.empty() && loop.suspects.standing_out == 0;
  const double lasting = has_many_suspects ? threshold::least_lasting_loss : threshold::least_plain_loss;
  const double least = evidence.least_share(facts.moves ? threshold::least_vague_loss : lasting);
  Found<Imbalance> found{
      std::move(facts), evidence.focus_on(heavy), ledger[Cause::imbalance], saving, {{Cause::imbalance}, least}};
  name_the_work(evidence, loop, busiest, found);
  return {std::move(found)};
}

}  // namespace ranksight
