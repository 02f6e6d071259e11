#include "fabric/speeds.hpp"

#include "base/statistics.hpp"
#include "fabric/summary.hpp"

namespace ranksight {

LogSquare log_speeds(const FabricTest& test) {
  return LogSquare::of(test.size(), [&](std::size_t from, std::size_t to) {
    const BandwidthTable::Cell cell = transfer_cell(test, from, to);
    if (cell == BandwidthTable::unknown) return LogSquare::unknown;
    return std::log(static_cast<float>(std::max(cell, 1U) / BandwidthTable::cells_per_unit));
  });
}

float known_median(std::vector<float> values) {
  std::erase_if(values, [](float value) { return std::isnan(value); });
  return values.empty() ? LogSquare::unknown : median_of(std::move(values));
}

}  // namespace ranksight
