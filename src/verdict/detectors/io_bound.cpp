#include "verdict/detectors/io_bound.hpp"

#include <algorithm>

#include "verdict/evidence/call_costs.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {

std::vector<Found<IoBound>> IoBound::find(const Evidence& evidence) {
  const Judged& judged = evidence.judged;
  const auto io_of = [&](std::uint32_t rank) { return judged.ranks[rank].io; };
  const Time most = io_of(std::ranges::max(judged.chosen, {}, io_of));
  if (evidence.ledger[Cause::io] == 0 || share(most, judged.length) < threshold::least_io_of_a_rank) return {};
  std::vector<std::uint32_t> busy;
  std::ranges::copy_if(judged.chosen, std::back_inserter(busy),
                       [&](std::uint32_t rank) { return 2 * io_of(rank) >= most; });
  const Time saving = evidence.events.saving_without_io();
  Found<IoBound> found{
      {.io = evidence.ledger[Cause::io]},
      2 * busy.size() <= judged.chosen.size() ? evidence.focus_on(busy) : Focus{},
      std::max(evidence.ledger[Cause::io], Int128{saving} * evidence.ledger.workers),
      saving,
      {{Cause::io, Cause::imbalance, Cause::serialisation}, evidence.least_share(threshold::least_plain_loss)}};
  for (const CallSiteRow& row : evidence.events.call_sites().rows) {
    if (evidence.functions[row.function].role.category != Category::io) continue;
    found.facts.cost = cost_of_row(row, evidence);
    found.focus.function = found.facts.cost.call.function;
    found.focus.place = found.facts.cost.call.place;
    break;
  }
  return {std::move(found)};
}

}  // namespace ranksight
