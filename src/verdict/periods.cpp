#include "verdict/periods.hpp"

#include <algorithm>
#include <cmath>

#include "base/statistics.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

using WorkSeries = std::vector<float>;

float lower_quartile(WorkSeries values) {
  const auto place = values.begin() + (std::ssize(values) - 1) / 4;
  std::ranges::nth_element(values, place);
  return *place;
}

// This many bins together hold about even work; 1 if no number does.
std::size_t evening_group(WorkSeries work) {
  for (std::size_t group = 1; work.size() >= threshold::least_even_bins; group *= 2) {
    const double mean = std::accumulate(work.begin(), work.end(), 0.0) / static_cast<double>(work.size());
    if (static_cast<double>(lower_quartile(work)) >= mean / 2) return group;
    for (std::size_t at = 0; 2 * at + 1 < work.size(); ++at) work[at] = work[2 * at] + work[2 * at + 1];
    work.resize(work.size() / 2);
  }
  return 1;
}

double change_after(std::size_t period, std::span<const WorkSeries> ranks) {
  constexpr std::size_t most_looked_at = 4096;
  double change = 0;
  double all = 0;
  for (const WorkSeries& work : ranks) {
    for (std::size_t at = period; at < std::min(work.size(), most_looked_at); ++at) {
      change += static_cast<double>(std::abs(work[at] - work[at - period]));
      all += static_cast<double>(work[at]);
    }
  }
  return change / std::max(all, 1.0);
}

// The shortest that repeats about as well as any; 0 if none does.
std::size_t period_of(std::span<const WorkSeries> ranks) {
  std::vector<double> changes;
  for (std::size_t period = 2; period <= std::min(threshold::longest_period, ranks.front().size() / 4); ++period)
    changes.push_back(change_after(period, ranks));
  const double enough =
      std::min(threshold::most_periodic_change, 2 * std::ranges::min(changes) + threshold::next_to_no_work);
  const auto first = std::ranges::find_if(changes, [&](double change) { return change <= enough; });
  return first == changes.end() ? 0 : 2 + static_cast<std::size_t>(first - changes.begin());
}

}  // namespace

Grouping grouping_for(const WorkTable& table, std::span<const std::uint32_t> ranks) {
  constexpr std::size_t sampled_ranks = 16;
  if (table.bins < threshold::least_even_bins + 2 || ranks.empty()) return {};
  std::vector<WorkSeries> sample;
  std::vector<std::size_t> groups;
  WorkSeries together(table.bins - 2);
  for (std::size_t at = 0; at < ranks.size(); at += ranks.size() / sampled_ranks + 1) {
    // The first and the last bin hold what comes before and after the steps.
    const std::span<const float> work = table.of(ranks[at], table.total_column());
    groups.push_back(evening_group(sample.emplace_back(work.begin() + 1, work.end() - 1)));
    std::ranges::transform(together, sample.back(), together.begin(), std::plus());
  }
  const std::size_t group = std::max(median_of(groups), evening_group(together));
  if (group == 1) return {};
  if (const std::size_t period = period_of(sample); period > 0) return {period, true};
  const std::size_t most = std::max(group, table.bins / (2 * threshold::least_even_bins));
  return {std::min(group * threshold::iterations_in_a_bin, most), false};
}

}  // namespace ranksight
