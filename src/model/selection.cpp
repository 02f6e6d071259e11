#include "model/selection.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ranksight {

Selection::Selection(std::string_view ranks, std::string hosts) : hosts_(std::move(hosts)) {
  if (ranks.empty()) return;
  for (const std::string_view range : split(ranks, ',')) {
    const std::vector<std::string_view> ends = split(range, '-');
    const auto first = parse_integer<Rank>(trimmed(ends.front()));
    const auto last = parse_integer<Rank>(trimmed(ends.back()));
    if (ends.size() > 2 || !first || !last || *first > *last) {
      throw UsageError(fmt::format("--ranks: '{}' is neither a rank nor a rising range. Write it as in 0-3,8.", range));
    }
    if (ends.size() == 1 && range.size() == 3 && range.starts_with('0') && range.data() != ranks.data() &&
        ranks.front() != '0') {
      throw UsageError(
          fmt::format("--ranks: '{}' could be one number or several. Commas separate ranks, as in 0-3,8.", ranks));
    }
    ranges_.emplace_back(*first, *last);
  }
}

bool Selection::includes(Rank rank, const std::string& host) const {
  const auto holds_rank = [rank](const auto& range) { return rank >= range.first && rank <= range.second; };
  return (ranges_.empty() || std::ranges::any_of(ranges_, holds_rank)) &&
         (hosts_.empty() || (!host.empty() && ::fnmatch(hosts_.c_str(), host.c_str(), 0) == 0));
}

std::vector<LaneId> Selection::lanes(const LaneTable& table) const {
  std::vector<LaneId> chosen;
  for (const LaneId lane : table.shown()) {
    if (includes(table[lane])) chosen.push_back(lane);
  }
  return chosen;
}

std::vector<Rank> Selection::ranks(const LaneTable& table) const {
  std::vector<Rank> chosen;
  for (const LaneId lane : lanes(table)) {
    if (chosen.empty() || chosen.back() != table[lane].rank) chosen.push_back(table[lane].rank);
  }
  return chosen;
}

std::string rank_list_text(std::span<const Rank> ranks) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] - 1 == ranks[last]) ++last;
    ranges.push_back(first == last ? std::to_string(ranks[first]) : fmt::format("{}-{}", ranks[first], ranks[last]));
  }
  return joined(ranges, ",");
}

}  // namespace ranksight
