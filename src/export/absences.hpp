// The stretches in which a lane's records do not show what the program did. An export that left them out would pass
// them off as work.
#pragma once

#include <vector>

#include "export/calls.hpp"

namespace ranksight {

struct Absence {
  Time begin = 0;
  Time end = 0;
  bool is_flush = false;  // the tracer holds the thread up; otherwise nothing is recorded
};

class Absences {
 public:
  explicit Absences(const Cut& cut);

  // Rising, apart and within the cut, in the times that `walk_calls` gives. A rank's pauses and its lost end are its
  // main thread's.
  std::vector<Absence> of(LaneId lane) const;

 private:
  const Cut& cut_;
  bool has_lost_ends_;
};

}  // namespace ranksight
