#include "verdict/detectors/tiny_messages.hpp"
#include <algorithm>
#include "verdict/evidence/evidence.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {

std::vector<Found<TinyMessages>> TinyMessages::find(const Evidence& evidence) {
  const MessageSite* worst = nullptr;
  for (const MessageSite& site : evidence.message_sites) {
    const bool is_tiny = site.bytes.total <= Int128{threshold::tiny_bytes} * site.bytes.count;
    if (is_tiny && (!worst || site.bytes.count > worst->bytes.count)) worst = &site;
  }
  const std::size_t ranks = evidence.judged.chosen.size();
  if (!worst || worst->bytes.count < std::max(threshold::many_messages, threshold::many_messages_a_rank * ranks))
    return {};
  const double rank_seconds = static_cast<double>(evidence.judged.elapsed) / 1e9 * static_cast<double>(ranks);
  const double a_second = static_cast<double>(worst->bytes.count) / std::max(rank_seconds, 1e-9);
  if (a_second < threshold::many_a_second) return {};
  return {{{worst->operation, worst->place, worst->bytes, a_second}, {.function = worst->function}}};
}

}  // namespace ranksight
