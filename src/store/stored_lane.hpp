#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "model/trace.hpp"
#include "store/lane_layout.hpp"
#include "store/step_block.hpp"

namespace ranksight {

using StepBuffer = std::array<Step, block_steps>;

// A pass over a long lane releases what it has read after about this many blocks.
constexpr std::uint64_t release_blocks = 4096;

// The blocks of steps from `first` up to `last`.
struct BlockRange {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
};

// One lane of an index, on its rank's own clock. Every function may throw BadIndex.
class StoredLane {
 public:
  StoredLane(const Container& container, const LaneLayout& layout, const Trace& trace, LaneId id);

  LaneId id() const { return id_; }
  std::uint64_t step_count() const { return layout_->steps; }
  std::uint64_t block_count() const { return (layout_->steps + block_steps - 1) / block_steps; }
  const EventCounts& counts() const { return layout_->counts; }

  // Of its first step.
  Time block_time(std::uint64_t block) const { return container_->item<Time>(block_times_, block); }

  // How many blocks begin before `time`.
  std::uint64_t blocks_before(Time time) const;

  // About how many steps come before `time`.
  double position_of(Time time) const;

  // The blocks that decide what the lane does in a window: from the last that begins before it.
  BlockRange blocks_of(const Window& window) const;

  std::span<const Step> steps(std::uint64_t block, StepBuffer& buffer) const;

  // Goes through `range` in order, in the longest strides on offer. `take` is shown the totals of a run of blocks, the
  // time until the next block included, and says whether that settles them; the other blocks go to `visit`.
  void traverse(const BlockRange& range, const std::function<bool(const BlockRange&, std::span<const PathTotal>)>& take,
                const std::function<void(std::uint64_t)>& visit) const;

  // The blocks of a kind of row that touch a window.
  template <class Row>
  std::vector<RowBlock> row_blocks(const Window& window) const;

  // Replaces `rows`. The texts of annotations point into `storage`.
  void read(const RowBlock& block, std::vector<Overlap>& rows) const;
  void read(const RowBlock& block, std::vector<Transfer>& rows) const;
  void read(const RowBlock& block, std::vector<Annotation>& rows, std::string& storage) const;

  // For a pass that is done with these blocks, and must not keep a large index in memory.
  void release(const BlockRange& range) const;
  void release() const { container_->release(layout_->body); }

 private:
  Stretch place_of(std::uint64_t block) const;
  std::string_view bytes(const Stretch& inner) const { return container_->bytes(layout_->body.part(inner)); }
  bool read_summary(std::size_t tier, std::uint64_t number, std::vector<PathTotal>& totals) const;

  const Container* container_;
  const LaneLayout* layout_;
  const Trace* trace_;
  LaneId id_;
  Stretch block_times_;
  Stretch block_places_;
};

}  // namespace ranksight
