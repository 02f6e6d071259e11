// How long each rank works in each function in each step.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "verdict/steps.hpp"

namespace ranksight {

// Work is exclusive time outside cooperation, in nanoseconds. It is kept for the functions that matter, and in all.
// Steps are grouped into bins if there are too many, or if most hold little work; without steps there is one bin.
class WorkTable {
 public:
  using LanesOf = std::function<std::vector<LaneId>(std::uint32_t)>;

  // `uses` is of the same lanes. With steps, those must be the main threads.
  WorkTable(const Scope& scope, LanesOf lanes_of, const std::vector<LaneUse>& uses, std::optional<Steps> steps);

  std::size_t bins() const { return bins_; }
  const std::optional<Steps>& steps() const { return steps_; }

  // The first step of a bin, from 0; of bins(), the number of steps.
  std::size_t first_step(std::size_t bin) const { return steps_ ? (bin * steps_->count + bins_ - 1) / bins_ : bin; }

  // The columns; column functions().size() is all work.
  std::span<const FunctionId> functions() const { return functions_; }
  std::size_t total_column() const { return functions_.size(); }

  std::span<const float> of(std::uint32_t rank, std::size_t column) const {
    return std::span(work_[rank]).subspan(column * bins_, bins_);
  }

  // The functions that work only before, after or within one of the steps. Rising.
  std::vector<FunctionId> functions_apart() const;

  // On the rank's own clock.
  const Extent& extent_of_steps(std::uint32_t rank) const { return step_extents_[rank]; }

  // From the first work of step `first` to the last of `count` steps, or of their bins; on the rank's own clock.
  Window window_of_steps(std::uint32_t rank, std::size_t first, std::size_t count) const;

  // Calls visit(column, bin, begin, end) for each piece of an own rank's work, by time within each lane. A function
  // that has no column comes under the total's.
  void for_each_piece(std::uint32_t rank, const std::function<void(std::size_t, std::size_t, Time, Time)>& visit) const;

 private:
  void choose_functions(const std::vector<LaneUse>& uses);
  void fill_all(std::size_t bins);
  void fill(std::uint32_t rank);
  std::size_t bins_of_even_work() const;
  template <class Visit>
  Extent walk(std::uint32_t rank, Visit visit) const;

  const Scope& scope_;
  LanesOf lanes_of_;
  std::optional<Steps> steps_;
  std::vector<FunctionId> functions_;
  std::vector<std::uint8_t> columns_;  // by context
  std::size_t bins_ = 1;
  std::vector<std::vector<float>> work_;  // by rank
  std::vector<Extent> step_extents_;
};

}  // namespace ranksight
