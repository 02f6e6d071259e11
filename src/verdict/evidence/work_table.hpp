// How long each rank works in each function in each step.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>
#include "model/ids.hpp"

namespace ranksight {

struct Steps {
  std::string name;
  std::size_t count = 0;

  // By rank, each rising: the functions whose calls count off its steps; none on a rank that has no such calls.
  std::vector<std::vector<FunctionId>> markers;

  bool of_main_loop = true;
};

// Work is exclusive time outside cooperation, in nanoseconds. It is kept for the functions that matter, and in all.
// Steps are grouped into bins if there are too many, or if most hold little work; without steps there is one bin.
struct WorkTable {
  struct Row {
    std::vector<float> work{};  // by column, then bin
    Extent steps{};             // from the first mark of a step to the last, on the rank's own clock

    static auto members(auto& self) { return std::tie(self.work, self.steps); }
  };

  std::optional<Steps> steps{};
  std::vector<FunctionId> functions{};  // the columns; one more has all work
  std::size_t bins = 1;
  std::vector<Row> rows{};  // by rank; empty for one that is not judged

  std::size_t total_column() const { return functions.size(); }
  std::span<const float> of(std::uint32_t rank, std::size_t column) const {
    return std::span(rows[rank].work).subspan(column * bins, bins);
  }

  // The first step of a bin, from 0; of `bins`, the number of steps.
  std::size_t first_step(std::size_t bin) const { return steps ? (bin * steps->count + bins - 1) / bins : bin; }
};

}  // namespace ranksight
