#include "model/clock.hpp"

#include <cmath>

namespace ranksight {

Time RankClock::place_carefully(Time time) const {
  const Int128 drifted = std::llround(correction_.drift * static_cast<double>(Int128{time} - correction_.anchor));
  return static_cast<Time>(
      std::clamp<Int128>(drifted + time + correction_.offset - origin_, Window{}.begin, Window{}.end));
}

Time RankClock::local(Time placed) const {
  Int128 low = -time_limit;
  Int128 high = Int128{time_limit} + 1;
  if (correction_.drift == 0)
    return static_cast<Time>(std::clamp(Int128{placed} + origin_ - correction_.offset, low, high));
  while (low < high) {
    const Int128 middle = low + (high - low) / 2;
    if (place(static_cast<Time>(middle)) >= placed) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return static_cast<Time>(low);
}

Window RankClock::local(const Window& placed) const { return {local(placed.begin), local(placed.end)}; }

Clocks::Clocks(const LaneTable& lanes, std::vector<ClockCorrection> corrections)
    : lanes_(&lanes), corrections_(std::move(corrections)) {
  Extent run;
  for (const LaneId lane : lanes.all()) {
    const Extent& extent = lanes[lane].extent;
    if (!extent.empty()) run.cover({of(lane).place(extent.first), of(lane).place(extent.last)});
  }
  if (run.empty()) return;
  origin_ = std::clamp(run.first, -time_limit, time_limit);
  span_ = std::clamp(run.last, -time_limit, time_limit) - origin_;
}

RankClock Clocks::of(LaneId lane) const {
  const std::size_t position = lanes_->position_of((*lanes_)[lane].rank);
  return {position < corrections_.size() ? corrections_[position] : ClockCorrection{}, origin_};
}

}  // namespace ranksight
