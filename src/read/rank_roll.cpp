#include "read/rank_roll.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_gaps_listed = 12;

// The numbers from 0 to before an end that a set lacks.
struct RankGaps {
  RankGaps(const std::set<Rank>& present, std::int64_t end) {
    std::int64_t next = 0;
    for (const Rank rank : present) {
      add(next, std::min<std::int64_t>(rank, end));
      next = rank + std::int64_t{1};
    }
    add(next, end);
  }

  void add(std::int64_t begin, std::int64_t end) {
    if (begin >= end) return;
    count += static_cast<std::uint64_t>(end - begin);
    if (texts.size() == most_gaps_listed) texts.emplace_back("...");
    if (texts.size() > most_gaps_listed) return;
    texts.push_back(end - begin == 1 ? std::to_string(begin) : fmt::format("{}-{}", begin, end - 1));
  }

  std::uint64_t count = 0;
  std::vector<std::string> texts;
};

}  // namespace

void RankRoll::add_lost(std::optional<Rank> rank) {
  if (rank) {
    lost_.insert(*rank);
  } else {
    ++unnumbered_;
  }
}

bool RankRoll::warn_of_missing(Diagnostics& diagnostics, std::string_view what) const {
  std::set<Rank> known = present_;
  known.insert(lost_.begin(), lost_.end());
  const bool is_declared = declared_ > 0;
  const std::int64_t implied = known.size() > 1 ? *known.rbegin() + std::int64_t{1} : 0;
  const RankGaps gaps(present_, is_declared ? declared_ : implied);
  const std::uint64_t count = is_declared ? gaps.count : std::max(gaps.count, unnumbered_);
  if (count == 0) return false;
  const std::string which = count > gaps.count
                                ? counted(count, "rank")
                                : fmt::format("rank{} {}", count == 1 ? "" : "s", joined(gaps.texts, ","));
  const std::string job = is_declared ? "the job's " + count_text(declared_) : "the job";
  diagnostics.add({"missing_ranks", count,
                   fmt::format("there is no {} of {} of {}, so the answer is not of the whole run", what, which, job)});
  return true;
}

}  // namespace ranksight
