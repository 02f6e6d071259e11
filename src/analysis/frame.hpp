// One picture of the timeline. A cell holds the function with the most time in it, exactly.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "store/cache.hpp"
#include "store/zoom_levels.hpp"

namespace ranksight {

constexpr std::size_t widest_frame = 100'000;

enum class GridRule {
  at_least,  // from `width` to 2 * `width` + 1 cells
  at_most,   // no more than `width`, and just that many where it is cheap
};

struct FrameQuestion {
  Window window{};  // in the run's time; not empty, and both ends valid
  std::size_t width = 1;
  GridRule rule = GridRule::at_least;
  std::size_t height = std::numeric_limits<std::size_t>::max();
  std::uint32_t depth = 0;           // 0 is innermost
  std::vector<FunctionId> marked{};  // rising
};

struct Frame {
  Time from = 0;
  Time cell = 1;
  std::size_t columns = 0;
  Rows rows;
  std::vector<std::uint32_t> cells;  // the ids of functions, row by row
  std::vector<std::uint8_t> marks;   // likewise, 1 where the marked function is on a stack; empty if there is none

  bool is_whole = true;  // false in a process that has drawn some rows for another

  std::span<const std::uint32_t> cells_of(std::size_t row) const {
    return std::span(cells).subspan(row * columns, columns);
  }
  bool is_marked(std::size_t row, std::size_t column) const {
    return !marks.empty() && marks[row * columns + column] != 0;
  }
};

// Draws frames of some lanes of an index, one at a time. A frame is copied from zoom levels where the run is busy, and
// summed from steps elsewhere. Levels that the index lacks, for a depth, a mark or groups of lanes, are made in the
// cache once summing has cost a fair part of what making them would. In a team all draw each frame, each its own rows,
// and the leader gets it.
class FrameEngine {
 public:
  // Summing `few_steps` is quick enough to need no levels: by default a few hundredths of a second.
  FrameEngine(const Index& index, const Clocks& clocks, const Selection& selection, const Workspace& workspace,
              Progress& progress, double few_steps = 2e6)
      : FrameEngine(index, clocks, selection.lanes(index.trace().lanes), workspace, progress, few_steps) {}

  // Of these lanes, in this order.
  FrameEngine(const Index& index, const Clocks& clocks, std::vector<LaneId> lanes, const Workspace& workspace,
              Progress& progress, double few_steps = 2e6);

  // Into a frame whose memory is used again. Throws UsageError if the frame would not fit in memory.
  void draw(const FrameQuestion& question, Frame& frame);

 private:
  // What is known about one colouring of one set of rows.
  struct Layer {
    Colouring colouring;
    std::uint64_t key = 0;
    std::unique_ptr<Container> side_file{};
    std::optional<ZoomLevels> levels{};
    double steps_summed = 0;
    std::optional<std::vector<LaneId>> lanes_with_colour{};
  };

  void lay_grid(const FrameQuestion& question, Frame& frame) const;
  double steps_in(std::span<const LaneId> lanes, const Window& window) const;
  Layer& layer_for(std::uint64_t colouring_id, const Frame& frame, const std::function<Colouring()>& make_colouring);
  void make_levels_if_due(Layer& layer, const Frame& frame);
  const Rows& level_rows(const Frame& frame) const {
    return frame.rows.count == lanes_.size() ? every_lane_ : frame.rows;
  }
  template <class Value>
  bool paint(const Layer& layer, const Frame& frame, std::vector<Value>& values) const;
  void mark_overlaps(std::span<const FunctionId> functions, Frame& frame) const;

  const Index& index_;
  const Clocks& clocks_;
  const Workspace& workspace_;
  Progress& progress_;
  double few_steps_;
  std::vector<LaneId> lanes_;
  Rows every_lane_;
  std::map<std::pair<std::uint64_t, std::size_t>, Layer> layers_;  // by colouring and number of rows
};

}  // namespace ranksight
