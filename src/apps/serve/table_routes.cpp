#include "apps/serve/routes.hpp"
#include "base/text.hpp"
#include "engine/parts.hpp"
#include "inspect/search.hpp"
#include "views/info.hpp"
#include "views/profile.hpp"
#include "views/sites.hpp"
#include "views/traffic.hpp"
#include "views/verdict.hpp"

namespace ranksight {
namespace {

std::size_t most_rows(const Query& query) { return static_cast<std::size_t>(query.number("top", 1, 10'000, 500)); }

Part part_in(const Query& query) { return {query.selection(), query.window()}; }

}  // namespace

Response run_route(const Query& /*query*/, const ServedRun& run) {
  return json_response([&](JsonWriter& json) {
    const Trace& trace = run.index.trace();
    describe_run(json, run.census, trace);
    json.field("inputs", run.engine.request().inputs);
    json.field("summary", run_summary(run.census, trace));
    json.field("lanes", trace.lanes.shown().size());
    json.field("has_timeline", trace.has_times() && !trace.lanes.shown().empty());
    std::uint32_t depth = 0;
    for (std::uint32_t id = 0; id < trace.contexts.size(); ++id)
      depth = std::max(depth, trace.contexts[ContextId{id}].depth);
    json.field("depth", depth);
    json.field("first_from_ns", run.first_window.begin);
    json.field("first_until_ns", run.first_window.end);
    json.field("first_ranks", run.first_ranks);
    json.table("warnings",
               table_of(run.warnings, 100, [](Fields& fields, const Warning& one) { fields.field("text", one.text); }));
  });
}

Response profile_route(const Query& query, const ServedRun& run) {
  const bool tree = query.number("tree", 0, 1, 0) == 1;
  Profile profile = profile_of(run.engine, part_in(query), tree).without_labels(run.index.trace());
  // The heaviest paths by inclusive time include all their callers.
  if (tree)
    std::ranges::stable_sort(profile.rows, std::greater(), [](const ProfileRow& row) { return row.inclusive.total; });
  return json_response([&](JsonWriter& json) {
    json.field("busy_ns", profile.busy);
    json.field("count", profile.rows.size());
    json.table("rows", profile_table(profile, run.index.trace(), most_rows(query)));
  });
}

Response sites_route(const Query& query, const ServedRun& run) {
  const Sites sites = sites_of(run.engine, part_in(query));
  return json_response([&](JsonWriter& json) { write_sites(sites, {}, run.index.trace(), most_rows(query), json); });
}

Response matrix_route(const Query& query, const ServedRun& run) {
  const Traffic traffic = traffic_of(run.engine, part_in(query));
  const HeatMap map = traffic.flows.empty() ? HeatMap{} : bytes_map(traffic, 128);
  std::vector<std::string> ramp;
  for (const Rgb colour : map.scale().shades()) ramp.push_back(palette::css_colour(colour));
  return json_response([&](JsonWriter& json) {
    json.field("labels", map.labels);
    json.field("bytes", map.values);
    json.field("shades", map.shade_numbers());
    json.field("ramp", ramp);
    json.field("legend", map.legend());
    json.table("traffic", flow_table(traffic, most_rows(query)));
    json.table("collectives", collective_table(traffic, most_rows(query)));
  });
}

Response lengths_route(const Query& query, const ServedRun& run) {
  const std::vector<LaneId> lanes = query.selection().lanes(run.index.outline().lanes);
  const Lengths lengths = lengths_of({run.index, run.clocks, lanes, query.function("name")}, query.window());
  std::vector<std::size_t> used;
  for (std::size_t bin = 0; bin < lengths.counts.size(); ++bin) {
    if (lengths.counts.at(bin) > 0 || (!used.empty() && Lengths::start_of(bin) <= lengths.all.max)) used.push_back(bin);
    if (Lengths::start_of(bin) > lengths.all.max) break;
  }
  return json_response([&](JsonWriter& json) {
    json.field("count", lengths.all.count);
    json.field("total_ns", lengths.all.total);
    json.field("min_ns", known_if(lengths.all.count > 0, lengths.all.min));
    json.field("max_ns", known_if(lengths.all.count > 0, lengths.all.max));
    json.table("bins", table_of(used, Top::all, [&](Fields& fields, std::size_t bin) {
                 fields.field("from_ns", Lengths::start_of(bin));
                 fields.field("until_ns", Lengths::start_of(bin + 1));
                 fields.field("count", lengths.counts.at(bin));
               }));
  });
}

Response names_route(const Query& query, const ServedRun& run) {
  constexpr std::size_t most_names = 20;
  const FunctionTable& functions = run.index.trace().functions;
  const std::string part = lower_case(query.text("part"));
  std::vector<std::string> names;
  for (std::uint32_t id = 1; id < functions.size(); ++id) {
    if (const std::string& name = functions[FunctionId{id}].name; contains(lower_case(name), part))
      names.push_back(name);
  }
  std::ranges::stable_sort(names, {}, &std::string::size);
  names.resize(std::min(names.size(), most_names));
  return json_response([&](JsonWriter& json) { json.field("names", names); });
}

Response verdict_route(const Judgement& judgement) {
  const Story story = story_of(judgement.report);
  return json_response([&](JsonWriter& json) {
    write_verdict(judgement.report, 10, json);
    json.table("evidence", table_of(story.findings, Top::all, [](Fields& fields, const Wording& finding) {
                 const Window window = finding.focus.window.value_or(Window{});
                 fields.field("sentences", finding.sentences);
                 fields.field("accuses", finding.accuses);
                 fields.field("command", finding.command);
                 fields.field("from_ns", known_if(finding.focus.window.has_value(), window.begin));
                 fields.field("until_ns", known_if(finding.focus.window.has_value(), window.end));
                 fields.field("ranks", finding.shown_ranks);
               }));
  });
}

}  // namespace ranksight
