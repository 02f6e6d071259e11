#include "analysis/spread.hpp"

#include <algorithm>
#include <utility>

namespace ranksight {

void SpreadSum::cover(const Spread& other) {
  const bool first = ranks_with_any_.empty();
  extremes_.total += other.total;
  if (first || std::pair(other.min, other.min_rank) < std::pair(extremes_.min, extremes_.min_rank)) {
    extremes_.min = other.min;
    extremes_.min_rank = other.min_rank;
  }
  if (first || std::pair(-other.max, other.max_rank) < std::pair(-extremes_.max, extremes_.max_rank)) {
    extremes_.max = other.max;
    extremes_.max_rank = other.max_rank;
  }
}

void SpreadSum::add(Rank rank, Int128 amount) {
  if (amount == 0) return;
  cover({.total = amount, .min = amount, .max = amount, .min_rank = rank, .max_rank = rank});
  ranks_with_any_.push_back(rank);
}

void SpreadSum::merge(const SpreadSum& other) {
  if (other.ranks_with_any_.empty()) return;
  cover(other.extremes_);
  ranks_with_any_.insert(ranks_with_any_.end(), other.ranks_with_any_.begin(), other.ranks_with_any_.end());
}

Spread SpreadSum::over(std::span<const Rank> ranks) {
  if (ranks.empty()) return {};
  Spread spread = extremes_;
  spread.mean = rounded_mean(spread.total, std::ssize(ranks));
  if (ranks_with_any_.empty()) spread.max_rank = ranks.front();
  if (ranks_with_any_.size() < ranks.size()) {
    std::ranges::sort(ranks_with_any_);
    spread.min = 0;
    spread.min_rank = *std::ranges::mismatch(ranks, ranks_with_any_).in1;
  }
  return spread;
}

}  // namespace ranksight
