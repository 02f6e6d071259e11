#pragma once

#include <vector>

#include "model/ids.hpp"
#include "model/lanes.hpp"

namespace ranksight {

// What is added to one rank's times: `offset` at its time `anchor`, and `drift` more for each nanosecond after.
struct ClockCorrection {
  Time offset = 0;
  double drift = 0;
  Time anchor = 0;

  bool operator==(const ClockCorrection&) const = default;
};

// Turns one rank's times into the run's, and back.
class RankClock {
 public:
  RankClock(const ClockCorrection& correction, Time origin) : correction_(correction), origin_(origin) {}

  // Never falls as `time` rises.
  Time place(Time time) const {
    const Int128 drifted = correction_.drift == 0 ? 0 : drift_at(time);
    return static_cast<Time>(
        std::clamp<Int128>(drifted + time + correction_.offset - origin_, Window{}.begin, Window{}.end));
  }

  // The rank's earliest time that is placed at or after `placed`.
  Time local(Time placed) const;
  Window local(const Window& placed) const;

 private:
  Time drift_at(Time time) const;

  ClockCorrection correction_;
  Time origin_;
};

// Places events in the run's time, whose 0 is the earliest record. Events keep the times that their input gave them.
class Clocks {
 public:
  // One correction for each of lanes.ranks(), or none at all.
  explicit Clocks(const LaneTable& lanes, std::vector<ClockCorrection> corrections = {});

  // The input's own clock at time 0.
  Time origin() const { return origin_; }
  Time span() const { return span_; }
  RankClock of(LaneId lane) const;

 private:
  const LaneTable* lanes_;
  std::vector<ClockCorrection> corrections_;
  Time origin_ = 0;
  Time span_ = 0;
};

}  // namespace ranksight
