#include "study/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "study/noise.hpp"

namespace ranksight {
namespace {

constexpr std::size_t least_sizes = 3;
constexpr std::size_t most_growth = 64;       // past that, the network and the machine are others
constexpr double least_own_share = 0.01;      // of some run's span; smaller parts share one law
constexpr double least_scale = 0.03;          // of the span: no part repeats more exactly than one of that size
constexpr double most_misfit = 0.1;           // at a measured size
constexpr double most_backtest_error = 0.15;  // at the largest size, if that is left out
constexpr double least_doubt = 0.02;          // for each doubling: a law holds only until something new sets in
constexpr double doubt_without_backtest = 0.08;
constexpr double most_margin = 0.6;  // of the prediction

class SpanLaw {
 public:
  explicit SpanLaw(std::span<const SizedRun> runs) {
    std::set<std::string> keys;
    for (const SizedRun& run : runs) {
      for (const auto& [key, part] : run.parts) {
        if (part.time >= least_own_share * run.span) keys.insert(key);
      }
    }
    std::vector<Measured> rest;
    for (const SizedRun& run : runs) rest.push_back({static_cast<double>(run.size), run.span});
    for (const std::string& key : keys) {
      const std::vector<Measured> points = points_of(key, runs);
      for (std::size_t at = 0; at < rest.size(); ++at) rest[at].time = std::max(rest[at].time - points[at].time, 0.0);
      laws_.emplace_back(points);
    }
    for (std::size_t at = 0; at < rest.size(); ++at)
      rest[at].scale = std::max(rest[at].time, least_scale * runs[at].span);
    laws_.emplace_back(rest);
  }

  double at(std::size_t size) const { return sum(&Law::at, size); }
  double deviation_at(std::size_t size) const { return std::sqrt(sum(&Law::variance_at, size)); }
  double error_at(const ScalingSize& size) const {
    return std::abs(at(size.size) / static_cast<double>(size.span) - 1);
  }

 private:
  double sum(double (Law::*figure)(double) const, std::size_t size) const {
    double all = 0;
    for (const Law& law : laws_) all += (law.*figure)(static_cast<double>(size));
    return all;
  }

  std::vector<Law> laws_;
};

double doublings(std::size_t from, std::size_t to) { return std::max(std::log2(share(to, from)), 0.0); }

// Efficiency falls as the size grows, so the last that keeps half of it is found by halving.
std::optional<std::size_t> last_efficient(const SpanLaw& law, const Scaling& scaling, std::size_t reach) {
  const auto is_efficient = [&](std::size_t size) {
    return scaling.efficiency_at(static_cast<double>(size), law.at(size)) >= 0.5;
  };
  if (is_efficient(reach)) return std::nullopt;
  std::size_t low = scaling.sizes.front().size;
  for (std::size_t high = reach; high - low > 1;) {
    const std::size_t middle = (low + high) / 2;
    (is_efficient(middle) ? low : high) = middle;
  }
  return low;
}

}  // namespace

std::vector<Measured> points_of(const std::string& key, std::span<const SizedRun> runs) {
  std::vector<Measured> points;
  for (const SizedRun& run : runs) {
    const auto part = run.parts.find(key);
    const double time = part == run.parts.end() ? 0 : std::max(part->second.time, 0.0);
    points.push_back({static_cast<double>(run.size), time, std::max(time, least_scale * run.span)});
  }
  return points;
}

std::variant<Prediction, Refusal> forecast(std::span<const SizedRun> runs, std::size_t size, const Scaling& scaling) {
  using enum Refusal::Reason;
  const std::vector<ScalingSize>& sizes = scaling.sizes;
  const ScalingSize& largest = sizes.back();
  const std::size_t reach = most_growth * largest.size;
  if (sizes.size() < least_sizes) return Refusal{few_sizes, least_sizes};
  if (size > reach) return Refusal{too_far, reach};

  const SpanLaw law(runs);
  const ScalingSize& worst =
      *std::ranges::max_element(sizes, {}, [&](const ScalingSize& one) { return law.error_at(one); });
  if (law.error_at(worst) > most_misfit) return Refusal{poor_fit, worst.size, law.error_at(worst)};

  double doubt = doubt_without_backtest;
  if (sizes.size() > least_sizes) {
    const double error = SpanLaw(runs.first(runs.size() - largest.repeats)).error_at(largest);
    if (error > most_backtest_error) return Refusal{fails_backtest, largest.size, error};
    doubt = std::max(least_doubt, error / std::max(doublings(sizes[sizes.size() - 2].size, largest.size), 1.0));
  }
  const double span = law.at(size);
  const double beyond = doublings(largest.size, size) + doublings(size, sizes.front().size);
  const double margin = std::hypot(t_quantile(static_cast<double>(runs.size())) * law.deviation_at(size) / span,
                                   law.error_at(worst) + doubt * beyond);
  if (margin > most_margin) return Refusal{too_wide, size, margin};
  return Prediction{size,
                    std::llround(span),
                    std::llround(span / (1 + margin)),
                    std::llround(span * (1 + margin)),
                    scaling.efficiency_at(static_cast<double>(size), span),
                    last_efficient(law, scaling, reach),
                    reach};
}

}  // namespace ranksight
