#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/sparse_sums.hpp"
#include "store/definitions.hpp"
#include "store/lane_layout.hpp"
#include "store/spill_buffer.hpp"
#include "store/stash.hpp"

namespace ranksight {

// Writes stashed lanes in their final form, one after another.
class LaneEncoder {
 public:
  LaneEncoder(const Stash& stash, const StoredIds& ids) : stash_(stash), ids_(ids) {}

  // The layout lacks only its body, which is wherever `out` ends up.
  LaneLayout encode(LaneId lane, SpillBuffer& out);

 private:
  struct Tier {
    SparseSums<PathTotal> totals;  // since its last summary
    std::uint64_t members = 0;     // blocks, or summaries of the tier below
    std::uint64_t steps = 0;
    std::string table;
  };

  template <class Row>
  struct RowColumn {
    RowEncoder<Row> block;
    std::string table;
  };

  void add_steps(std::span<const Step> steps);
  template <class Row>
  void add_rows(std::span<const Row> rows, RowColumn<Row>& column);
  template <class Row>
  void close_block(RowColumn<Row>& column);
  template <class Row>
  Stretch close_column(RowColumn<Row>& column);
  Tier& tier(std::size_t level);
  void close_summary(std::size_t level, bool pass_up);
  Stretch put(std::string& table);

  const Stash& stash_;
  const StoredIds& ids_;
  SpillBuffer* out_ = nullptr;
  LaneLayout layout_;
  Step latest_{};
  std::vector<Step> steps_;
  std::string bytes_;
  std::string block_times_;
  std::string block_places_;
  std::deque<Tier> tiers_;
  RowColumn<Overlap> overlaps_;
  RowColumn<Transfer> transfers_;
  RowColumn<Annotation> annotations_;
};

}  // namespace ranksight
