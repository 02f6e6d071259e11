// Where a rank's extra work lies among its calls. That places it in the source even if no function is recorded.
#pragma once

#include "verdict/evidence/work_table.hpp"

namespace ranksight {

// Sets the work that a rank does before each stop against the mean of the others that make that call.
class StopComparison {
 public:
  StopComparison(const WorkTable& table, std::span<const std::uint32_t> ranks);

  // By cell of WorkTable::Row::by_stop: the share of the rank's work there that the others lack.
  std::vector<float> extra_shares(std::uint32_t rank) const;

  // The call that most of its extra work in a column comes before, if there is one.
  std::optional<CallPlace> main_stop(std::uint32_t rank, std::size_t column) const;

  // What it does before the calls that the others go straight into.
  double work_alone(std::uint32_t rank) const;

  // In how many cells it has at least this many times the others' work, and at least so much more.
  std::size_t cells_above(std::uint32_t rank, double ratio, double least_extra) const;

 private:
  // Empty if no other rank makes the call.
  std::optional<double> usual(std::uint32_t rank, std::size_t cell) const;

  const WorkTable& table_;
  std::vector<double> sums_;         // by cell
  std::vector<std::size_t> makers_;  // by stop
};

}  // namespace ranksight
