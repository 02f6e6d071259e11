// How long each rank works in each function in each step.
#pragma once

#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>
#include "causes/figures.hpp"
#include "model/ids.hpp"

namespace ranksight {

struct Steps {
  std::string name;
  std::size_t count = 0;

  // By rank, each rising: the functions whose calls count off its steps; none on a rank that has no such calls.
  std::vector<std::vector<FunctionId>> markers;

  bool of_main_loop = true;
};

// Work is the time in which a rank is not held up by others, in nanoseconds. It is kept for the functions that matter,
// and in all. Steps are grouped into bins if there are too many, or if several make one iteration; without steps there
// is one bin.
struct WorkTable {
  struct Row {
    std::vector<float> work{};  // by column, then bin
    Extent steps{};             // from the first mark of a step to the last, on the rank's own clock

    // By the stop that the work comes before, then by column; the last column has the functions that have none.
    std::vector<float> by_stop{};
    std::uint64_t stops_made = 0;  // a bit for each

    static auto members(auto& self) { return std::tie(self.work, self.steps, self.by_stop, self.stops_made); }
  };

  std::optional<Steps> steps{};
  std::vector<FunctionId> functions{};  // the columns; one more has all work
  std::vector<CallPlace> stops{};       // the calls that most work comes before; one more stands for all others
  std::size_t stride = 1;               // steps in a bin
  std::size_t bins = 1;
  bool has_whole_iterations = false;  // each bin is one
  std::vector<Row> rows{};            // by rank; empty for one that is not judged

  std::size_t total_column() const { return functions.size(); }
  std::span<const float> of(std::uint32_t rank, std::size_t column) const {
    return std::span(rows[rank].work).subspan(column * bins, bins);
  }
  double sum_of(std::uint32_t rank, std::size_t column) const {
    const std::span<const float> work = of(rank, column);
    return std::accumulate(work.begin(), work.end(), 0.0);
  }

  std::size_t cell_of(std::size_t stop, std::size_t column) const { return stop * (total_column() + 1) + column; }

  // The first step of a bin, from 0; of `bins`, the number of steps.
  std::size_t first_step(std::size_t bin) const { return steps ? std::min(bin * stride, steps->count) : bin; }
};

}  // namespace ranksight
