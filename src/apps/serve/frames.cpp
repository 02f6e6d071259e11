#include "apps/serve/frames.hpp"

#include "views/frame_legend.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_engines = 4;
constexpr std::int64_t most_frame_rows = 2048;

// A gesture should not wait for more summing than this.
constexpr double few_steps_for_a_gesture = 3e5;

// The functions that a frame has, in the order of their first cells.
struct Palette {
  std::vector<FunctionId> functions;
  std::vector<std::uint32_t> numbers;  // by function

  Palette(const Frame& frame, const Trace& trace) : numbers(trace.functions.size(), no_number) {
    for (const std::uint32_t function : frame.cells) {
      if (numbers[function] != no_number) continue;
      numbers[function] = static_cast<std::uint32_t>(functions.size());
      functions.push_back(FunctionId{function});
    }
  }

  std::size_t cell_bytes() const { return functions.size() <= 256 ? 1 : 4; }
};

template <class Cell>
void append_cells(const Frame& frame, const Palette& palette, std::string& bytes) {
  const std::size_t start = bytes.size();
  bytes.resize(start + frame.cells.size() * sizeof(Cell));
  char* out = &bytes[start];
  for (const std::uint32_t* const numbers = palette.numbers.data(); const std::uint32_t function : frame.cells) {
    const auto cell = static_cast<Cell>(numbers[function]);
    std::memcpy(out, &cell, sizeof cell);
    out += sizeof cell;
  }
}

void describe_frame(const Frame& frame, const Palette& palette, const Trace& trace, JsonWriter& json) {
  json.field("from_ns", frame.from);
  json.field("cell_ns", frame.cell);
  json.field("columns", frame.columns);
  json.field("cell_bytes", palette.cell_bytes());
  json.field("marked", !frame.marks.empty());
  json.table("functions", table_of(palette.functions, Top::all, [&](Fields& fields, FunctionId id) {
               fields.field("name", known_if(id != FunctionId::idle, trace.functions[id].name));
               fields.field("category", name_of(trace.functions[id].role.category));
             }));
  std::vector<std::string> labels;
  std::vector<std::int64_t> first_lanes;
  std::vector<Rank> first_ranks;
  std::vector<Rank> last_ranks;
  for (std::size_t row = 0; row < frame.rows.count; ++row) {
    labels.push_back(row_label(frame.rows[row], trace));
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
      .mark = query.text("mark").empty() ? std::nullopt : std::optional(query.function("mark"))};
  engine_for(query.visible_lanes()).draw(question, frame_);
  if (!frame_.is_whole) return {};
  const Trace& trace = run_.index.trace();
  const Palette palette(frame_, trace);
  std::string header = json_response([&](JsonWriter& json) { describe_frame(frame_, palette, trace, json); }).body;
  header.resize((header.size() + 3) / 4 * 4, ' ');
  Response response{.type = "application/octet-stream"};
  ByteWriter(response.body).little(static_cast<std::uint32_t>(header.size()));
  response.body += header;
  (palette.cell_bytes() == 1 ? append_cells<std::uint8_t> : append_cells<std::uint32_t>)(frame_, palette,
                                                                                         response.body);
  response.body.append(frame_.marks.begin(), frame_.marks.end());
  return response;
}

}  // namespace ranksight
