#include "apps/serve/frames.hpp"

#include <fmt/format.h>

#include "model/unrecorded.hpp"
#include "views/frame_legend.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_engines = 4;
constexpr std::int64_t most_frame_rows = 2048;

// A gesture should not wait for more summing than this.
constexpr double few_steps_for_a_gesture = 3e5;

// The functions that a frame has. The first two entries are idleness and the work between calls.
struct Palette {
  static constexpr std::uint32_t gap = 1;

  std::vector<FunctionId> functions = {FunctionId::idle, FunctionId::idle};
  std::vector<std::uint32_t> numbers;  // by function

  Palette(const Frame& frame, const Trace& trace) : numbers(trace.functions.size()) {
    const bool has_room_for_all = numbers.size() < 64;
    for (const std::uint32_t function : has_room_for_all ? std::span<const std::uint32_t>() : frame.cells)
      numbers[function] = 1;
    numbers[0] = 0;
    for (std::uint32_t function = 1; function < numbers.size(); ++function) {
      if (!has_room_for_all && numbers[function] == 0) continue;
      numbers[function] = static_cast<std::uint32_t>(functions.size());
      functions.push_back(FunctionId{function});
    }
  }

  std::size_t cell_bytes() const { return functions.size() <= 256 ? 1 : 4; }
};

// The columns in which a row of main threads works between its calls.
std::vector<Window> working_columns(const Frame& frame, std::size_t row, const ServedRun& run) {
  const Trace& trace = run.index.trace();
  if (!run.has_gaps ||
      !std::ranges::all_of(frame.rows[row], [&](LaneId lane) { return watched_time(trace, lane, {}) > 0; }))
    return {};
  const Lane& lane = trace.lanes[frame.rows[row].front()];
  const auto column_of = [&](Time time) {
    const Time placed =
        run.clocks.of(frame.rows[row].front()).place(std::clamp(time, lane.extent.first, lane.extent.last));
    return std::clamp<Time>((placed - frame.from + frame.cell / 2) / frame.cell, 0, static_cast<Time>(frame.columns));
  };
  std::vector<Window> columns = {{column_of(lane.extent.first), column_of(lane.extent.last)}};
  for (const Window& pause : pauses_of(trace, lane.rank))
    columns.push_back({column_of(pause.end), std::exchange(columns.back().end, column_of(pause.begin))});
  return columns;
}

template <class Cell>
void append_cells(const Frame& frame, const Palette& palette, const ServedRun& run, std::string& bytes) {
  const std::size_t start = bytes.size();
  bytes.resize(start + frame.cells.size() * sizeof(Cell));
  parallel_for(frame.rows.count, [&](std::size_t row) {
    std::vector<Cell> cells(frame.columns);
    const std::uint32_t* const numbers = palette.numbers.data();
    std::ranges::transform(frame.cells_of(row), cells.begin(),
                           [numbers](std::uint32_t function) { return static_cast<Cell>(numbers[function]); });
    for (const auto& [begin, end] : working_columns(frame, row, run))
      std::replace(cells.begin() + begin, cells.begin() + std::max(begin, end), Cell{0}, Cell{Palette::gap});
    std::memcpy(&bytes[start + row * frame.columns * sizeof(Cell)], cells.data(), cells.size() * sizeof(Cell));
  });
}

// Of a row whose ranks need not be neighbours.
std::string label_of(std::span<const LaneId> lanes, const Query& query) {
  const Trace& trace = query.run.index.trace();
  const Lane& first = trace.lanes[lanes.front()];
  const std::string order = query.text("order");
  if (order.empty()) return row_name(lanes, trace);
  std::string rows = row_name(lanes.first(1), trace) + (first.rank == trace.lanes[lanes.back()].rank ? "" : "…");
  if (order == "host") return fmt::format("{} {}", first.host.substr(0, first.host.find('.')), rows);
  if (order == "lost" || query.judgement == nullptr || query.judgement->losses.groups.empty()) return rows;
  return fmt::format("group {}: {}", query.judgement->losses.groups[trace.lanes.position_of(first.rank)] + 1, rows);
}

void describe_frame(const Frame& frame, const Palette& palette, const Query& query, JsonWriter& json) {
  const Trace& trace = query.run.index.trace();
  json.field("from_ns", frame.from);
  json.field("cell_ns", frame.cell);
  json.field("columns", frame.columns);
  json.field("cell_bytes", palette.cell_bytes());
  json.field("marked", !frame.marks.empty());
  json.table("functions", {palette.functions.size(), [&](Fields& fields, std::size_t number) {
                             if (number > 0) {
                               describe_function(fields, palette.functions[number], query.run);
                               return;
                             }
                             fields.field("name", Value());
                             fields.field("category", name_of(trace.functions[FunctionId::idle].role.category));
                           }});
  std::vector<std::string> labels;
  std::vector<std::int64_t> first_lanes;
  std::vector<Rank> first_ranks;
  std::vector<Rank> last_ranks;
  for (std::size_t row = 0; row < frame.rows.count; ++row) {
    labels.push_back(label_of(frame.rows[row], query));
    first_lanes.push_back(trace.lanes[frame.rows[row].front()].number);
    first_ranks.push_back(trace.lanes[frame.rows[row].front()].rank);
    last_ranks.push_back(trace.lanes[frame.rows[row].back()].rank);
  }
  json.field("labels", labels);
  json.field("first_lanes", first_lanes);
  json.field("first_ranks", first_ranks);
  json.field("last_ranks", last_ranks);
  json.field("lanes", frame.rows.lanes.size());
}

}  // namespace

FrameEngine& FrameService::engine_for(std::vector<LaneId> lanes) {
  const auto known = std::ranges::find(engines_, lanes, [](const auto& entry) -> const auto& { return entry.first; });
  if (known != engines_.end()) {
    engines_.splice(engines_.begin(), engines_, known);
  } else {
    if (engines_.size() == most_engines) engines_.pop_back();
    engines_.emplace_front(
        std::piecewise_construct, std::tuple(lanes),
        std::forward_as_tuple(run_.index, run_.clocks, lanes, workspace_, progress_, few_steps_for_a_gesture));
  }
  return engines_.front().second;
}

Response FrameService::answer(const Query& query) {
  const FrameQuestion question{
      .window = query.visible_window(),
      .width = query.width(),
      .rule = GridRule::at_most,
      .height = static_cast<std::size_t>(query.number("height", 1, most_frame_rows, most_frame_rows)),
      .depth = static_cast<std::uint32_t>(query.number("depth", 0, 1'000'000, 0)),
      .marked = query.functions("mark")};
  engine_for(query.visible_lanes()).draw(question, frame_);
  if (!frame_.is_whole) return {};
  const Trace& trace = run_.index.trace();
  const Palette palette(frame_, trace);
  std::string header = json_response([&](JsonWriter& json) { describe_frame(frame_, palette, query, json); }).body;
  header.resize((header.size() + 3) / 4 * 4, ' ');
  Response response{.type = "application/octet-stream"};
  ByteWriter(response.body).little(static_cast<std::uint32_t>(header.size()));
  response.body += header;
  (palette.cell_bytes() == 1 ? append_cells<std::uint8_t> : append_cells<std::uint32_t>)(frame_, palette, run_,
                                                                                         response.body);
  response.body.append(frame_.marks.begin(), frame_.marks.end());
  return response;
}

}  // namespace ranksight
