#include "gpu/figures.hpp"

#include <numeric>

namespace ranksight {

Time GpuLoad::load() const { return std::accumulate(load_by_step.begin(), load_by_step.end(), Time{0}); }

std::optional<double> CollectiveUse::bus_bandwidth() const {
  constexpr double mebibyte = 1024.0 * 1024.0;
  if (bus_bytes <= 0 || moving <= 0) return std::nullopt;
  return bus_bytes / mebibyte / (static_cast<double>(moving) / 1e9);
}

Int128 GpuFacts::time_of(Doing doing) const {
  Int128 sum = 0;
  for (const GpuLoad& gpu : loads) {
    for (const auto& [activity, time] : gpu.activities) sum += activity.doing == doing ? time : 0;
  }
  return sum;
}

GpuCure cure_without(std::vector<Doing> doings) {
  return {[doings = std::move(doings)](std::size_t /*gpu*/, std::size_t /*step*/, const Activity& activity) {
    return static_cast<double>(std::ranges::count(doings, activity.doing));
  }};
}

GpuCure even_load(const GpuFacts& facts) {
  std::vector<Int128> sums(facts.steps);
  std::vector<Int128> counts(facts.steps);  // a GPU's trace may lack a step
  for (const GpuLoad& gpu : facts.loads) {
    for (std::size_t step = 0; step < facts.steps; ++step) {
      sums[step] += gpu.load_by_step[step];
      counts[step] += gpu.load_by_step[step] > 0 ? 1 : 0;
    }
  }
  return {[&facts, sums, counts](std::size_t gpu, std::size_t step, const Activity& activity) {
    return is_load(activity.doing) ? 1 - share(sums[step], counts[step] * facts.loads[gpu].load_by_step[step]) : 0;
  }};
}

}  // namespace ranksight
