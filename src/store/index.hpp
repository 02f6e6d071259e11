#pragma once

#include <mutex>
#include <vector>

#include "base/progress.hpp"
#include "model/clock.hpp"
#include "model/selection.hpp"
#include "model/sink.hpp"
#include "store/stored_lane.hpp"
#include "team/shares.hpp"

namespace ranksight {

// A run that can be read at any time and lane. Any thread may use it; every function may throw BadIndex.
class Index {
 public:
  // Of the arguments of a Container.
  template <class Source, class... Options>
  explicit Index(Source& source, Options... options) : container_(source, options...) {
    read_lanes();
  }

  // Perhaps without functions, contexts and sites, whose loading takes time in a large program.
  const Trace& outline() const { return trace_; }
  const Trace& trace() const;

  const Container& container() const { return container_; }
  StoredLane lane(LaneId id) const;
  const EventCounts& counts(LaneId id) const { return layouts_.at(raw(id)).counts; }

  std::uint64_t bytes_of(std::span<const LaneId> lanes) const;

  // Of the ranks, by their position.
  Shares rank_shares(Team& team) const;

  // Sends the consumer the selected lanes, clipped to a window of the run's time. In a team, those of its
  // `rank_shares`.
  void replay(Consumer& consumer, const Selection& selection, const Clocks& clocks, const Window& window,
              Progress& progress, Team& team = Team::alone()) const;

 private:
  void read_lanes();

  Container container_;
  std::vector<LaneLayout> layouts_;
  mutable Trace trace_;
  mutable std::once_flag names_read_;
};

}  // namespace ranksight
