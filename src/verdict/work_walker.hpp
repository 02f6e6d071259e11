#pragma once

#include <functional>
#include "causes/lane_use.hpp"
#include "causes/relief.hpp"
#include "verdict/evidence/excess.hpp"

namespace ranksight {

// Goes through the work on some lanes of each rank: to fill its table, and later to find the table's cells in time.
class WorkWalker {
 public:
  using LanesOf = std::function<std::vector<LaneId>(std::uint32_t)>;

  // `uses` is of the same lanes. With steps, those must be the main threads.
  WorkWalker(const Scope& scope, LanesOf lanes_of, const std::vector<LaneUse>& uses, std::optional<Steps> steps);

  const WorkTable& table() const { return table_; }
  std::vector<LaneId> lanes_of(std::uint32_t rank) const { return lanes_of_(rank); }

  // The functions that work only before, after or within one of the steps. Rising.
  std::vector<FunctionId> functions_apart() const;

  // From the first work of step `first` to the last of `count` steps, or of their bins; in the run's time.
  Window window_of_steps(std::uint32_t rank, std::size_t first, std::size_t count) const;

  // The excesses are of one rank.
  Relief relief_from(std::span<const Excess> excesses) const;

 private:
  void choose_functions(const std::vector<LaneUse>& uses);
  void fill_all(std::size_t bins);
  WorkTable::Row row_of(std::uint32_t rank) const;
  std::size_t bins_of_even_work() const;

  // Calls visit(column, bin, begin, end) for each piece of an own rank's work, by time within each lane. A function
  // that has no column comes under the total's. Returns the extent of the steps.
  template <class Visit>
  Extent walk(std::uint32_t rank, Visit visit) const;

  const Scope& scope_;
  LanesOf lanes_of_;
  WorkTable table_;
  std::vector<std::uint8_t> columns_;  // by context
};

}  // namespace ranksight
