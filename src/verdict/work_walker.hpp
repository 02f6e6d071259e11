#pragma once

#include <functional>

#include "base/hash_map.hpp"
#include "causes/lane_use.hpp"
#include "causes/relief.hpp"
#include "verdict/evidence/excess.hpp"
#include "verdict/evidence/stops.hpp"

namespace ranksight {

// Whose work a table is of.
struct WorkSource {
  const Scope& scope;
  const WaitStates& waits;
  std::span<const SiteWaits> calls;

  std::vector<bool> has_helpers;  // by rank: its waiting for its own threads is work
};

// Goes through the work on some lanes of each rank: to fill its table, and later to find the table's cells in time.
class WorkWalker {
 public:
  // `uses` is of the same lanes. With steps, those must be the main threads.
  WorkWalker(WorkSource source, const std::vector<LaneUse>& uses, std::optional<Steps> steps);

  const WorkTable& table() const { return table_; }
  std::span<const LaneId> lanes_of(std::uint32_t rank) const { return source_.scope.lanes_of(rank).first(1); }

  // The functions that work only before, after or within one of the steps. Rising.
  std::vector<FunctionId> functions_apart() const;

  // From the first work of step `first` to the last of `count` steps, or of their bins; in the run's time.
  Window window_of_steps(std::uint32_t rank, std::size_t first, std::size_t count) const;

  // Takes an amount out of each bin of an own rank, from the columns that are set; the total's stands for all. It
  // comes first out of the places where the rank has more work than the others.
  void take_out(std::span<const double> by_bin, std::uint64_t columns, const StopComparison& stops,
                Relief& relief) const;

 private:
  struct Piece {
    std::size_t column;  // a function that has none comes under the total's
    std::size_t bin;
    std::size_t stop;
    Time begin;
    Time end;
  };

  void choose_functions(const std::vector<LaneUse>& uses);
  void choose_stops();
  std::size_t stop_of(const SyncCall* call) const;
  void fill_all(std::size_t stride);
  WorkTable::Row row_of(std::uint32_t rank) const;

  // Calls visit(piece) for an own rank's work, by time within each lane. Returns the extent of the steps.
  template <class Visit>
  Extent walk(std::uint32_t rank, Visit visit) const;

  WorkSource source_;
  const Scope& scope_;
  WorkTable table_;
  std::vector<std::uint8_t> columns_;      // by context
  IntegerMap<std::uint8_t> stop_numbers_;  // by function and site
};

}  // namespace ranksight
