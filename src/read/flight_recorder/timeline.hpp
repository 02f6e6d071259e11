#pragma once

#include "read/flight_recorder/rank_log.hpp"
#include "read/lane_sorter.hpp"

namespace ranksight::flight_recorder {

// A lane for each process group of a rank. A dump tells when a call was made but not when it ran, so each is put at
// the earliest time at which it can have run, and has a length only if that was measured.
class RankTimeline {
 public:
  RankTimeline(const Catalogue& catalogue, const RankLog& log, Reading& reading, LaneSorter& sorter);

  void add_ended(std::span<const Posted> all);

  // Once the last time of all dumps is known. A group's first open call lasts until then.
  void add_open(Time end);

  bool has_durations() const { return has_durations_; }

 private:
  void add(const Posted& posted, Time least_end);
  void annotate(const Posted& posted, const LaneState& placed);
  void flush();

  const Catalogue& catalogue_;

  Reading& reading_;
  LaneSorter& sorter_;
  std::vector<LaneId> lanes_;  // by group
  std::vector<Time> free_from_;
  std::vector<LaneState> states_;
  std::vector<Transfer> sends_;
  std::vector<Posted> open_;
  bool has_durations_ = false;
};

}  // namespace ranksight::flight_recorder
