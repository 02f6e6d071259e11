#include "verdict/evidence/call_costs.hpp"

#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

using CallKey = std::pair<FunctionId, SiteId>;

bool moves_data(const Role& role) {
  const bool is_of_threads = role.category == Category::synchronisation && role.collective == Collective::none;
  return is_cooperation(role.category) && role.stage == Stage::none && !is_of_threads;
}

CallSize size_of(const CallCost& cost, bool knows_bytes, std::size_t ranks) {
  const auto count = static_cast<double>(std::max(cost.calls, cost.messages));
  if (static_cast<double>(cost.bytes) >=
      threshold::large_bytes * static_cast<double>(std::max<std::uint64_t>(cost.messages, 1)))
    return CallSize::large;
  const bool is_frequent =
      cost.a_second >= threshold::frequent_a_second && count >= threshold::frequent_a_rank * static_cast<double>(ranks);
  const bool is_small = knows_bytes || static_cast<double>(cost.moving) <= threshold::most_tiny_ns * count;
  return is_frequent && is_small ? CallSize::tiny : CallSize::other;
}

// Of each call's time, the share that is neither waiting nor blind.
class MovingShares {
 public:
  MovingShares(const Evidence& evidence, std::span<const CallSiteRow> rows) : evidence_(evidence) {
    for (const SiteWaits& row : evidence.waits) waiting_[{row.function, row.site}] = row.split.waiting();
    for (const CallSiteRow& row : rows) {
      by_site_[{row.function, row.site}] += row.time.total;
      by_function_[row.function] += row.time.total;
    }
  }

  double of(const CallSiteRow& row) {
    const auto blind = evidence_.blind_calls.find(row.function);
    const double unknown = blind == evidence_.blind_calls.end() ? 0 : share(blind->second, by_function_[row.function]);
    const CallKey key{row.function, row.site};
    return std::max(0.0, 1 - share(waiting_[key], by_site_[key]) - unknown);
  }

 private:
  const Evidence& evidence_;
  std::map<CallKey, Int128> waiting_;
  std::map<CallKey, Int128> by_site_;
  std::map<FunctionId, Int128> by_function_;
};

}  // namespace

CallCost cost_of_row(const CallSiteRow& row, const Evidence& evidence) {
  const double rank_seconds =
      static_cast<double>(evidence.judged.length) / 1e9 * static_cast<double>(evidence.judged.chosen.size());
  return {.call = {evidence.functions[row.function].name, evidence.place_of(row.site)},
          .caller = evidence.name_of(row.caller),
          .calls = row.calls,
          .messages = row.messages,
          .bytes = row.carried,
          .moving = row.time.total,
          .a_second = static_cast<double>(std::max(row.calls, row.messages)) / std::max(rank_seconds, 1e-9),
          .polls = evidence.functions[row.function].role.messages.polls};
}

std::vector<CallCost> call_costs(const Evidence& evidence) {
  std::vector<CallCost> costs;
  if (evidence.ledger.is_of_gpus || evidence.ledger.share_of(Cause::transfer) < threshold::least_network_loss)
    return costs;
  const std::span<const CallSiteRow> rows = evidence.events.call_sites().rows;
  const bool knows_bytes = std::ranges::any_of(rows, [](const CallSiteRow& row) { return row.carried > 0; });
  MovingShares shares(evidence, rows);
  Int128 moving = 0;
  for (const CallSiteRow& row : rows) {
    if (!moves_data(evidence.functions[row.function].role)) continue;
    CallCost& cost = costs.emplace_back(cost_of_row(row, evidence));
    moving += cost.moving = static_cast<Int128>(shares.of(row) * static_cast<double>(cost.moving));
    cost.size = size_of(cost, knows_bytes, evidence.judged.chosen.size());
  }
  for (CallCost& cost : costs)
    cost.lost = static_cast<Int128>(share(cost.moving, moving) * static_cast<double>(evidence.ledger[Cause::transfer]));
  std::ranges::stable_sort(costs, std::greater(), &CallCost::moving);
  return costs;
}

std::optional<Found<CallCost>> loss_to_calls(const Evidence& evidence, CallSize size) {
  std::optional<Found<CallCost>> found;
  const double least = evidence.least_share(threshold::least_vague_loss);
  if (evidence.ledger.share_of(Cause::transfer) < least) return found;
  Int128 lost = 0;
  for (const CallCost& cost : call_costs(evidence)) {
    if (cost.size != size) continue;
    if (!found) found = {cost, {.function = cost.call.function, .place = cost.call.place}};
    lost += cost.lost;
  }
  if (!found) return found;
  found->lost = lost;
  found->saving = evidence.ledger.span_of(lost);
  found->claim = {{Cause::transfer}, least};
  return found;
}

}  // namespace ranksight
