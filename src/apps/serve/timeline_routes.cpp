

#include "apps/serve/routes.hpp"
#include "inspect/nesting.hpp"
#include "inspect/overlay.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_path_pieces = 4000;

void write_arrows(std::string_view name, const std::vector<Arrow>& arrows, JsonWriter& json) {
  json.table(name, table_of(arrows, Top::all, [](Fields& fields, const Arrow& arrow) {
               fields.field("from", arrow.from_place);
               fields.field("to", arrow.to_place);
               fields.field("begin_ns", arrow.begin);
               fields.field("end_ns", arrow.end);
               fields.field("count", arrow.count);
             }));
}

void write_notes(const Notes& found, JsonWriter& json) {
  json.field("too_many_notes", found.are_too_many);
  json.table("notes", table_of(found.notes, Top::all, [](Fields& fields, const Note& note) {
               fields.field("place", note.place);
               fields.field("kind", name_of(note.kind));
               fields.field("begin_ns", note.time.begin);
               fields.field("end_ns", note.time.end);
               fields.field("name", note.name);
               fields.field("values", note.values);
             }));
}

// Of many pieces, the longest in each stretch of the window.
std::vector<Arrow> path_pieces(const OverlayScope& scope, std::span<const PathStretch> path) {
  const Time grain = (scope.window.end - scope.window.begin) / static_cast<Time>(most_path_pieces) + 1;
  std::vector<Arrow> pieces;
  for (const PathStretch& stretch : path) {
    const std::optional<std::size_t> place = scope.place_of(stretch.rank);
    if (!place || stretch.time.end < scope.window.begin || stretch.time.begin >= scope.window.end) continue;
    const Arrow piece{static_cast<double>(*place), static_cast<double>(*place), stretch.time.begin, stretch.time.end};
    if (pieces.empty() || piece.end / grain != pieces.back().end / grain) {
      pieces.push_back(piece);
    } else if (piece.end - piece.begin > pieces.back().end - pieces.back().begin) {
      pieces.back() = piece;
    }
  }
  return pieces;
}

}  // namespace

Response lanes_route(const Query& query) {
  const LaneTable& table = query.run.index.outline().lanes;
  const std::vector<LaneId> all = query.ordered_lanes();
  const auto find = [&](std::string_view name, auto of_lane) {
    return std::ranges::find(all, query.number(name, 0, no_number),
                             [&](LaneId lane) { return std::int64_t{table[lane].*of_lane}; });
  };
  auto found = all.begin() + std::min<std::int64_t>(query.number("place", 0, no_number, no_number), std::ssize(all));
  if (!query.text("lane").empty()) found = find("lane", &Lane::number);
  if (!query.text("rank").empty()) found = find("rank", &Lane::rank);
  return json_response([&](JsonWriter& json) {
    json.field("count", all.size());
    json.field("ranks", query.text("count").empty() ? "" : query.visible_ranks());
    json.field("place", known_if(found != all.end(), found - all.begin()));
    json.field("lane", found == all.end() ? Value() : Value(table[*found].number));
  });
}

Response overlay_route(const Query& query) {
  const ServedRun& run = query.run;
  const Judgement* const judgement = query.judgement;
  const std::vector<LaneId> lanes = query.visible_lanes();
  const OverlayScope scope{run.index, run.clocks, lanes, query.visible_window()};
  const Arrows messages = judgement ? message_arrows(scope, judgement->graph) : Arrows{};
  const Notes notes = notes_in(scope, false);
  const bool has_path =
      judgement != nullptr && judgement->report.verdict.critical_path && query.number("path", 0, 1, 0) == 1;
  return json_response([&](JsonWriter& json) {
    json.field("message_count", messages.total);
    json.field("bundled", messages.are_bundled);
    write_arrows("messages", messages.arrows, json);
    write_arrows("flows", notes.flows, json);
    write_arrows(
        "path",
        has_path ? path_pieces(scope, judgement->report.verdict.critical_path->stretches) : std::vector<Arrow>(), json);
    write_notes(notes, json);
  });
}

Response nesting_route(const Query& query) {
  const ServedRun& run = query.run;
  const Trace& trace = run.index.trace();
  const LaneId lane = query.lane();
  const Window window = query.visible_window();
  const Time pixel = (window.end - window.begin) / static_cast<Time>(query.width()) + 1;
  const std::vector<NestedCall> calls = nested_calls(run.index, run.clocks, lane, window, pixel);
  std::vector<FunctionId> functions;
  IntegerMap<std::int64_t> numbers;
  std::vector<std::int64_t> flat;
  for (const auto& [depth, function, time, count] : calls) {
    const auto [entry, is_new] = numbers.try_emplace(raw(function), std::ssize(functions));
    if (is_new) functions.push_back(function);
    flat.insert(flat.end(), {depth, entry->second, time.begin, time.end, static_cast<std::int64_t>(count)});
  }
  return json_response([&](JsonWriter& json) {
    describe_lane(json, trace.lanes[lane]);
    json.table("functions", table_of(functions, Top::all,
                                     [&](Fields& fields, FunctionId id) { describe_function(fields, id, run); }));
    json.field("calls", flat);
    write_notes(notes_in({run.index, run.clocks, {&lane, 1}, window}, true), json);
  });
}

}  // namespace ranksight
