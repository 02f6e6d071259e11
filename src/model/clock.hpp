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
  RankClock(const ClockCorrection& correction, Time origin)
      : correction_(correction),
        origin_(origin),
        only_shifts_(correction.drift == 0 && !__builtin_sub_overflow(correction.offset, origin, &shift_)) {}

  // Never falls as `time` rises.
  Time place(Time time) const {
    Time placed = 0;
    return only_shifts_ && !__builtin_add_overflow(time, shift_, &placed) ? placed : place_carefully(time);
  }

  // The rank's earliest time that is placed at or after `placed`.
  Time local(Time placed) const;
  Window local(const Window& placed) const;

 private:
  Time place_carefully(Time time) const;

  ClockCorrection correction_;
  Time origin_;
  Time shift_ = 0;
  bool only_shifts_;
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
