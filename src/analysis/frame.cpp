#include "analysis/frame.hpp"

#include <fmt/format.h>

#include "analysis/row_painter.hpp"
#include "base/units.hpp"
#include "store/row_share.hpp"

namespace ranksight {
namespace {

// Levels are made once the steps summed without them reach this share of all.
constexpr double share_worth_levels = 0.125;

constexpr std::size_t most_layers = 8;
constexpr std::size_t tasks_per_worker = 16;

Window window_of(const Frame& frame) {
  return {frame.from, frame.from + static_cast<Time>(frame.columns) * frame.cell};
}

// Cells of a power of two, which start at a multiple of it.
void snap(const Window& window, unsigned level, Frame& frame) {
  frame.cell = Time{1} << level;
  frame.from = window.begin >> level << level;
  frame.columns = static_cast<std::size_t>(((window.end - 1) >> level) - (window.begin >> level) + 1);
}

bool is_snapped(const Frame& frame) {
  return std::has_single_bit(static_cast<std::uint64_t>(frame.cell)) && frame.from % frame.cell == 0;
}

// By the summary of the whole lane, where there is one.
bool may_have_colour(const StoredLane& lane, const Colouring& colouring) {
  bool found = false;
  const auto inspect = [&](const BlockRange& /*blocks*/, std::span<const PathTotal> totals) {
    for (const PathTotal& total : totals) found = found || colouring.values[raw(total.context)] != 0;
    return true;
  };
  lane.traverse({0, lane.block_count()}, inspect, [&](std::uint64_t /*block*/) { found = true; });
  return found;
}

}  // namespace

FrameEngine::FrameEngine(const Index& index, const Clocks& clocks, std::vector<LaneId> lanes,
                         const Workspace& workspace, Progress& progress, double few_steps)
    : index_(index),
      clocks_(clocks),
      workspace_(workspace),
      progress_(progress),
      few_steps_(few_steps),
      lanes_(std::move(lanes)),
      every_lane_(Rows::of_every_lane(index.trace().lanes)) {}

double FrameEngine::steps_in(std::span<const LaneId> lanes, const Window& window) const {
  double steps = 0;
  for (const LaneId id : lanes) {
    const StoredLane lane = index_.lane(id);
    const Window local = clocks_.of(id).local(window);
    steps += lane.position_of(local.end) - lane.position_of(local.begin);
  }
  return steps;
}

void FrameEngine::lay_grid(const FrameQuestion& question, Frame& frame) const {
  const Time length = question.window.end - question.window.begin;
  const auto width = static_cast<Time>(question.width);
  auto level = static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(std::max<Time>(length / width, 1)))) - 1;
  snap(question.window, level = std::min(level, 61U), frame);
  if (question.rule == GridRule::at_least) return;
  if (question.width > 2 && steps_in(lanes_, question.window) > few_steps_) {
    while (frame.columns > question.width) snap(question.window, ++level, frame);
    return;
  }
  frame.from = question.window.begin;
  frame.cell = (length - 1) / width + 1;
  frame.columns = static_cast<std::size_t>((length - 1) / frame.cell + 1);
}

FrameEngine::Layer& FrameEngine::layer_for(std::uint64_t colouring_id, const Frame& frame,
                                           const std::function<Colouring()>& make_colouring) {
  const std::pair id(colouring_id, frame.rows.count);
  auto found = layers_.find(id);
  if (found == layers_.end()) {
    if (layers_.size() == most_layers) layers_.clear();
    found = layers_.emplace(id, Layer{make_colouring()}).first;
    Layer& layer = found->second;
    layer.key = Picture{index_, clocks_, layer.colouring, level_rows(frame)}.key();
    layer.levels = ZoomLevels::in(index_.container(), layer.key);
  }
  if (!found->second.levels && is_snapped(frame)) make_levels_if_due(found->second, frame);
  return found->second;
}

void FrameEngine::make_levels_if_due(Layer& layer, const Frame& frame) {
  const Picture picture{index_, clocks_, layer.colouring, level_rows(frame)};
  const CacheKey key{mix_bits(index_.container().fingerprint()) + layer.key, 1,
                     fmt::format("zoom levels: {}, {}", layer.colouring.description.substr(0, 200),
                                 counted(picture.rows.count, "row"))};
  const Cache cache(workspace_);
  std::optional<File> file;
  if (!layer.lanes_with_colour) {
    file = cache.find(key);
    layer.lanes_with_colour.emplace();
    std::ranges::copy_if(
        file ? std::span<LaneId>() : lanes_, std::back_inserter(*layer.lanes_with_colour),
        [&](LaneId lane) { return !layer.colouring.marks || may_have_colour(index_.lane(lane), layer.colouring); });
    std::ranges::sort(*layer.lanes_with_colour);
  }
  if (!file) {
    layer.steps_summed += steps_in(*layer.lanes_with_colour, window_of(frame));
    if (layer.steps_summed < few_steps_ || layer.steps_summed < share_worth_levels * steps_in(picture.rows.lanes, {}))
      return;
    file = cache.add(key, [&](ContainerWriter& writer) { write_zoom_levels(picture, workspace_, progress_, writer); });
  }
  layer.side_file = std::make_unique<Container>(*file, true);
  layer.levels = ZoomLevels::in(*layer.side_file, layer.key);
}

template <class Value>
bool FrameEngine::paint(const Layer& layer, const Frame& frame, std::vector<Value>& values) const {
  values.resize(frame.rows.count * frame.columns);
  std::vector<Time> edges(frame.columns + 1);
  for (std::size_t at = 0; at < edges.size(); ++at) edges[at] = frame.from + static_cast<Time>(at) * frame.cell;
  const Picture picture{index_, clocks_, layer.colouring, frame.rows};
  const ZoomLevels* const levels = layer.levels && is_snapped(frame) ? &*layer.levels : nullptr;
  PerWorker<RowPainter<Value>> painters([&] { return std::make_unique<RowPainter<Value>>(picture, levels, edges); });

  const bool row_per_lane = frame.rows.count == lanes_.size();
  const RowShare share(picture, workspace_);
  const std::span<const std::uint32_t> own = share.own();
  const std::size_t tasks = std::min(own.size(), tasks_per_worker * worker_count());
  parallel_for(tasks, [&](std::size_t task) {
    for (std::size_t at = task * own.size() / tasks; at < (task + 1) * own.size() / tasks; ++at) {
      const std::size_t row = own[at];
      const std::span<const LaneId> lanes = frame.rows[row];
      const std::span<Value> cells = std::span(values).subspan(row * frame.columns, frame.columns);
      const auto has_colour = [&](LaneId lane) { return std::ranges::binary_search(*layer.lanes_with_colour, lane); };
      if (!layer.levels && layer.lanes_with_colour && std::ranges::none_of(lanes, has_colour)) {
        std::ranges::fill(cells, Value{0});
      } else {
        painters.local().paint(lanes, row_per_lane ? raw(lanes.front()) : row, cells);
      }
    }
  });
  return share.gather(values, frame.columns);
}

// The unseen rest of a call that another outlives is marked too.
void FrameEngine::mark_overlaps(std::span<const FunctionId> functions, Frame& frame) const {
  const Window window = window_of(frame);
  std::vector<Overlap> overlaps;
  const auto mark_block = [&](std::size_t row, const RankClock& clock) {
    for (const Overlap& overlap : overlaps) {
      const Time begin = window.clamp(clock.place(overlap.cut)) - frame.from;
      const Time end = window.clamp(clock.place(overlap.end)) - frame.from;
      if (begin == end || !std::ranges::binary_search(functions, index_.trace().contexts[overlap.context].function))
        continue;
      std::uint8_t* const marks = &frame.marks[row * frame.columns];
      std::fill(marks + begin / frame.cell, marks + (end - 1) / frame.cell + 1, 1);
    }
  };
  for (std::size_t row = 0; row < frame.rows.count; ++row) {
    for (const LaneId id : frame.rows[row]) {
      const StoredLane lane = index_.lane(id);
      for (const RowBlock& block : lane.row_blocks<Overlap>(clocks_.of(id).local(window))) {
        lane.read(block, overlaps);
        mark_block(row, clocks_.of(id));
      }
    }
  }
}

void FrameEngine::draw(const FrameQuestion& question, Frame& frame) {
  frame.rows = {lanes_, std::min(question.height, lanes_.size())};
  lay_grid(question, frame);
  if (!is_valid_time(Int128{frame.cell} * frame.columns / 2))
    throw UsageError("the window is too long. Narrow it with --from and --until.");
  if (Int128{frame.rows.count} * frame.columns * (sizeof(std::uint32_t) + 1) > workspace_.memory) {
    throw UsageError(
        fmt::format("a frame of {} by {} does not fit in {} of memory. Lower --height or --width, or raise --memory.",
                    counted(frame.rows.count, "row"), counted(frame.columns, "cell"), size_text(workspace_.memory)));
  }
  const Trace& trace = index_.trace();
  frame.is_whole =
      paint(layer_for(pack(0, question.depth), frame, [&] { return Colouring::by_function(trace, question.depth); }),
            frame, frame.cells);
  if (question.marked.empty()) {
    frame.marks.clear();
    return;
  }
  std::uint64_t marks_id = 1;
  for (const FunctionId function : question.marked) marks_id = mix_bits(marks_id + raw(function)) | pack(1, 0);
  paint(layer_for(marks_id, frame, [&] { return Colouring::by_presence(trace, question.marked); }), frame, frame.marks);
  if (frame.is_whole) mark_overlaps(question.marked, frame);
}

}  // namespace ranksight
