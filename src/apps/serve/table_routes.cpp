#include "apps/serve/routes.hpp"
#include "apps/serve/sorted_table.hpp"
#include "base/unicode.hpp"
#include "engine/parts.hpp"
#include "inspect/listing.hpp"
#include "views/profile.hpp"
#include "views/sites.hpp"
#include "views/traffic.hpp"
#include "views/words/source.hpp"

namespace ranksight {
namespace {

Part part_in(const Query& query) { return {query.selection(), query.window()}; }

}  // namespace

Response profile_route(const Query& query) {
  const Trace& trace = query.run.index.trace();
  const bool tree = query.number("tree", 0, 1, 0) == 1;
  Profile profile = profile_of(query.run.engine, part_in(query), tree).without_labels(trace);
  // The heaviest paths by inclusive time include all their callers.
  if (tree)
    std::ranges::stable_sort(profile.rows, std::greater(), [](const ProfileRow& row) { return row.inclusive.total; });
  const Table plain = profile_table(profile, trace, Top::all);
  const auto describe = [&](Fields& fields, std::size_t row) {
    plain.describe(fields, row);
    fields.field("short", profile.rows[row].is_gap() ? gap_name : query.run.names[raw(profile.rows[row].function)]);
  };
  return json_response([&](JsonWriter& json) {
    json.field("busy_ns", profile.busy);
    write_sorted("rows", {plain.size, describe}, query, json);
  });
}

Response sites_route(const Query& query) {
  const Trace& trace = query.run.index.trace();
  const Sites sites = sites_of(query.run.engine, part_in(query));
  const auto describe = [&](Fields& fields, const SiteRow& row) {
    describe_site(fields, row, {}, trace);
    fields.field("place", place_text(row, trace));
    fields.field("mean", share(row.tally.total, row.tally.count));
    fields.field("site", raw(row.site));
    fields.field("context", raw(row.context));
  };
  return json_response([&](JsonWriter& json) {
    write_sorted("rows", table_of(sites.rows, Top::all, describe), query, json);
    json.field("internal_left_out", sites.internal_left_out);
    json.table("heap", table_of(sites.heap, Top::all, [](Fields& fields, const HeapFigure& figure) {
                 fields.field("label", figure.label);
                 fields.field("bytes", figure.bytes);
                 fields.field("objects", figure.objects);
               }));
  });
}

Response matrix_route(const Query& query) {
  const Traffic traffic = traffic_of(query.run.engine, part_in(query));
  const HeatMap map = traffic.flows.empty()
                          ? HeatMap{}
                          : bytes_map(traffic, 128, query.selection().ranks(query.run.index.outline().lanes));
  std::vector<std::string> ramp;
  for (const Rgb colour : map.scale().shades()) ramp.push_back(palette::css_colour(colour));
  return json_response([&](JsonWriter& json) {
    json.field("labels", map.labels);
    json.field("bytes", map.values);
    json.field("shades", map.shade_numbers());
    json.field("ramp", ramp);
    json.field("legend", map.legend());
    write_sorted("traffic", flow_table(traffic, Top::all), query, json);
    json.table("collectives", collective_table(traffic, 10'000));
  });
}

Response source_route(const Query& query) {
  constexpr std::uint64_t most_lines = 300;
  const ServedRun& run = query.run;
  if (!run.call_sites) run.call_sites = call_sites_of(run.engine, {});
  const Listing listing = listing_of(query.text("name"), query.text("place"), run.index.trace(), *run.call_sites,
                                     run.engine.source_access(), most_lines);
  return json_response([&](JsonWriter& json) {
    json.field("file", listing.file);
    json.field("line", listing.line);
    json.field("note", listing_note(listing));
    json.table("lines", table_of(listing.lines, Top::all, [](Fields& fields, const ListedLine& line) {
                 fields.field("number", line.number);
                 fields.field("text", valid_utf8(line.text));
                 fields.field("sampled_ns", line.sampled);
                 fields.field("in_calls_ns", line.in_calls);
               }));
  });
}

}  // namespace ranksight
