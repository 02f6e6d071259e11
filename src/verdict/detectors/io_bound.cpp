#include "verdict/detectors/io_bound.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "verdict/evidence/call_costs.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

void count_call(const CallSiteRow& row, const std::string& name, IoBound& facts) {
  if (contains(name, "sync")) facts.syncs += row.calls;
  if (contains(name, "open")) facts.openings += row.calls;
  if (row.bytes == 0 || contains(name, "read") || contains(name, "get")) return;
  facts.writes += row.calls;
  facts.written += row.bytes;
}

// A call has a row for each of its files.
void describe_calls(const Evidence& evidence, IoBound& facts) {
  std::map<std::pair<std::string, std::string>, std::pair<CallSiteRow, std::vector<std::string>>> by_place;
  for (const CallSiteRow& row : evidence.events.call_sites().rows) {
    const Function& function = evidence.functions[row.function];
    if (function.role.category != Category::io) continue;
    count_call(row, function.name, facts);
    const Site& site = evidence.sites[row.site];
    const auto [entry, is_new] = by_place.try_emplace({function.name, site.place()}, row, std::vector<std::string>());
    auto& [all, files] = entry->second;
    if (!site.detail.empty()) files.emplace_back(site.detail);
    if (is_new) continue;
    all.calls += row.calls;
    all.messages += row.messages;
    all.carried += row.carried;
    all.time.total += row.time.total;
  }
  const auto longest =
      std::ranges::max_element(by_place, {}, [](const auto& one) { return one.second.first.time.total; });
  if (longest == by_place.end()) return;
  facts.cost = cost_of_row(longest->second.first, evidence);
  facts.files = longest->second.second;
}

}  // namespace

std::vector<Found<IoBound>> IoBound::find(const Evidence& evidence) {
  const Judged& judged = evidence.judged;
  const auto io_of = [&](std::uint32_t rank) { return judged.ranks[rank].io; };
  const Time most = io_of(std::ranges::max(judged.chosen, {}, io_of));
  if (evidence.gpus || evidence.ledger[Cause::io] == 0 || share(most, judged.length) < threshold::least_io_of_a_rank)
    return {};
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
  describe_calls(evidence, found.facts);
  if (!found.facts.cost.call.function.empty()) found.focus.function = found.facts.cost.call.function;
  found.focus.place = found.facts.cost.call.place;
  const auto formats = std::ranges::max_element(evidence.formatting, {}, [](const auto& one) { return one.second; });
  if (formats != evidence.formatting.end() && formats->second > found.facts.cost.moving) {
    if (!is_well_sampled(static_cast<double>(formats->second))) return {};
    found.facts.formatting = formats->second;
    found.focus.function = evidence.name_of(formats->first);
    found.focus.place = evidence.place_of(evidence.functions[formats->first].defined_at);
  }
  return {std::move(found)};
}

}  // namespace ranksight
