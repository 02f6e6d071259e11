#include "verdict/detectors/tiny_messages.hpp"

#include <algorithm>

#include "verdict/evidence/call_costs.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

// Nothing tells what they cost, so they are judged by their number.
std::vector<Found<TinyMessages>> find_untimed(const Evidence& evidence) {
  const MessageSite* worst = nullptr;
  for (const MessageSite& site : evidence.message_sites) {
    const bool is_tiny = site.bytes.total <= Int128{threshold::tiny_bytes} * site.bytes.count;
    if (is_tiny && !site.is_timed && (!worst || site.bytes.count > worst->bytes.count)) worst = &site;
  }
  const std::size_t ranks = evidence.judged.chosen.size();
  if (worst == nullptr ||
      worst->bytes.count < std::max(threshold::many_messages, threshold::many_messages_a_rank * ranks))
    return {};
  const double rank_seconds = static_cast<double>(evidence.judged.elapsed) / 1e9 * static_cast<double>(ranks);
  const double a_second = static_cast<double>(worst->bytes.count) / std::max(rank_seconds, 1e-9);
  if (a_second < threshold::many_a_second) return {};
  const CallCost cost{
      .call = {"", worst->place}, .messages = worst->bytes.count, .bytes = worst->bytes.total, .a_second = a_second};
  return {{{cost, worst->operation}, {.function = worst->function, .place = worst->place}}};
}

}  // namespace

std::vector<Found<TinyMessages>> TinyMessages::find(const Evidence& evidence) {
  std::optional<Found<CallCost>> loss = loss_to_calls(evidence, CallSize::tiny);
  if (!loss) return find_untimed(evidence);
  return {{{std::move(loss->facts)}, std::move(loss->focus), loss->lost, loss->saving, std::move(loss->claim)}};
}

}  // namespace ranksight
