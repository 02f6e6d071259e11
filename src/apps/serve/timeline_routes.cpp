#include <fmt/format.h>

#include "analysis/stacks.hpp"
#include "apps/serve/routes.hpp"
#include "inspect/nesting.hpp"
#include "inspect/overlay.hpp"
#include "inspect/search.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_path_pieces = 4000;

std::string source_of(SiteId id, const Trace& trace) { return trace.sites[id].place(); }

void describe_function(Fields& fields, const Function& function) {
  fields.field("name", function.name);
  fields.field("category", name_of(function.role.category));
}

void describe_lane(Fields& fields, const Lane& lane) {
  fields.field("rank", lane.rank);
  fields.field("thread", lane.thread);
  fields.field("kind", name_of(lane.kind));
  fields.field("lane_name", lane.name);
  fields.field("host", lane.host);
}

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

Response lanes_route(const Query& query, const ServedRun& run) {
  return json_response(
      [&](JsonWriter& json) { json.field("count", query.selection().lanes(run.index.outline().lanes).size()); });
}

Response overlay_route(const Query& query, const ServedRun& run, const Judgement* judgement) {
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

Response nesting_route(const Query& query, const ServedRun& run) {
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
    json.table("functions", table_of(functions, Top::all, [&](Fields& fields, FunctionId id) {
                 describe_function(fields, trace.functions[id]);
               }));
    json.field("calls", flat);
    write_notes(notes_in({run.index, run.clocks, {&lane, 1}, window}, true), json);
  });
}

Response call_route(const Query& query, const ServedRun& run) {
  constexpr std::size_t most_transfers = 16;
  const Trace& trace = run.index.trace();
  const LaneId lane = query.lane();
  const Time time = query.time("at");
  const std::vector<OpenCall> calls = calls_at(run.index, run.clocks, lane, time);
  std::vector<Transfer> transfers;
  if (!calls.empty()) {
    const OpenCall& innermost = calls.back();
    transfers = transfers_in(run.index, run.clocks, lane,
                             {innermost.begin.value_or(time), innermost.end.value_or(time) + 1}, most_transfers);
    std::erase_if(transfers, [&](const Transfer& one) {
      return one.context != innermost.context || one.operation >= Operation::launch;
    });
  }
  const std::vector<CallDetails> details = stack_at(run.index, run.clocks, lane, time).details;
  return json_response([&](JsonWriter& json) {
    describe_lane(json, trace.lanes[lane]);
    json.table("stack", table_of(calls, Top::all, [&](Fields& fields, const OpenCall& call) {
                 describe_function(fields, trace.innermost(call.context));
                 fields.field("begin_ns", call.begin);
                 fields.field("end_ns", call.end);
                 fields.field("source", source_of(trace.innermost(call.context).defined_at, trace));
               }));
    json.table("transfers", table_of(transfers, Top::all, [&](Fields& fields, const Transfer& transfer) {
                 fields.field("operation", name_of(transfer.operation));
                 fields.field("peer", rank_or_null(transfer.peer));
                 fields.field("bytes", transfer.bytes);
                 fields.field("source", source_of(transfer.site, trace));
               }));
    json.table("details", table_of(details, Top::all, [](Fields& fields, const CallDetails& one) {
                 fields.field("name", one.name);
                 fields.field("values", one.values);
               }));
  });
}

Response next_route(const Query& query, const ServedRun& run) {
  const std::vector<LaneId> lanes = query.selection().lanes(run.index.outline().lanes);
  const std::optional<Occurrence> found =
      neighbouring_occurrence({run.index, run.clocks, lanes, query.function("name")}, query.time("at"),
                              query.number("lane", -1, no_number, -1), query.number("back", 0, 1, 0) == 0);
  return json_response([&](JsonWriter& json) {
    json.field("found", found.has_value());
    if (!found) return;
    json.field("lane", raw(found->lane));
    json.field("place", std::ranges::lower_bound(lanes, found->lane) - lanes.begin());
    json.field("begin_ns", found->begin);
    json.field("end_ns", found->end);
  });
}

}  // namespace ranksight
