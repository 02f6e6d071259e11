#include "verdict/evidence/sampled_work.hpp"

#include <cmath>

#include "base/statistics.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {

std::uint64_t SampledExcess::samples() const { return static_cast<std::uint64_t>(own / threshold::sample_ns); }

bool is_well_sampled(double time) { return time >= threshold::least_samples * threshold::sample_ns; }

std::optional<SampledExcess> SampledWork::excess_of(std::uint32_t rank, double amount,
                                                    std::span<const std::uint32_t> ranks) const {
  std::optional<SampledExcess> most;
  for (const auto& [function, by_rank] : times_) {
    const auto time_of = [&](std::uint32_t one) {
      return by_rank.contains(one) ? static_cast<double>(by_rank.at(one)) : 0;
    };
    const double own = time_of(rank);
    if (!is_well_sampled(own) || own < threshold::leading_share * amount) continue;
    std::vector<double> others;
    for (const std::uint32_t other : ranks) {
      if (other != rank) others.push_back(time_of(other));
    }
    const double usual = others.empty() ? 0 : median_of(others);
    const double error = std::sqrt(threshold::sample_ns * (own + usual));
    const double least = std::max({threshold::leading_share * amount, threshold::least_sampled_errors * error,
                                   most ? most->own - most->usual : 0});
    if (own - usual > least) most = {function, own, usual};
  }
  return most;
}

}  // namespace ranksight
