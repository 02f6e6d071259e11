#include <fmt/format.h>

#include "base/unicode.hpp"
#include "base/units.hpp"
#include "render/colours.hpp"
#include "render/html_heat_map.hpp"
#include "views/report_page_parts.hpp"
#include "views/short_names.hpp"
#include "views/sites.hpp"
#include "views/traffic.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_page_functions = 500;
constexpr std::size_t most_heat_map_rows = 128;

HtmlCell time_on_rank(Int128 time, Rank rank) {
  HtmlCell cell = amount_cell(time, duration_text);
  cell.content += tag("small", fmt::format(" @{}", rank));
  return cell;
}

// A long path is told from others by its end.
HtmlCell path_cell(const std::string& path) {
  const std::string shown = printable(path);
  const std::string_view end = last_columns(shown, 160);
  return name_cell(fmt::format("{}{}", end.size() < shown.size() ? "…" : "", end));
}

Html operation_html(std::span<const SiteRow> rows, const Trace& trace) {
  const Operation operation = rows.front().operation;
  const auto amount_text = operation == Operation::barrier ? duration_text : size_text;
  Tally all;
  for (const SiteRow& row : rows) all.merge(row.tally);
  HtmlTable table({{"Site", ColumnKind::path},
                   {"Type", ColumnKind::word},
                   {"Detail", ColumnKind::name, 1},
                   {"Count"},
                   {"Total"},
                   {"", ColumnKind::bar, 1},
                   {"Min", ColumnKind::number, 1},
                   {"Mean", ColumnKind::number, 1},
                   {"Max", ColumnKind::number, 1}});
  for (const SiteRow& row : first_rows(rows)) {
    const Tally& tally = row.tally;
    table.add({path_cell(place_text(row, trace)), name_cell(name_of(row.type)), name_cell(trace.sites[row.site].detail),
               amount_cell(tally.count, count_text), amount_cell(tally.total, amount_text),
               bar_cell({{share(tally.total, all.total), "cooperation"}}), amount_cell(tally.min, amount_text),
               amount_cell(rounded_mean(tally.total, tally.count), amount_text), amount_cell(tally.max, amount_text)});
  }
  const std::string totals = fmt::format(" {} in all, {}", count_text(all.count), amount_text(all.total));
  return tag("h3", std::string(title_of(operation)) + tag("span", "note", totals)) + table.html(rows.size(), "row");
}

Html traffic_map(const Traffic& traffic, std::span<const Rank> ranks) {
  if (traffic.bytes == 0) return {};
  const HeatMap map = bytes_map(traffic, most_heat_map_rows, ranks);
  return html_heat_map(map, {.greatest = map.scale().high,
                             .unit = "bytes",
                             .row_words = "From rank",
                             .column_words = "to",
                             .caption = "From the row's rank to the column's."});
}

Html pairs_html(const Traffic& traffic, std::span<const Rank> ranks) {
  if (traffic.flows.empty()) return {};
  const std::vector<Flow> flows = heaviest_flows(traffic, most_page_rows);
  HtmlTable table({{"From"}, {"To"}, {"Messages"}, {"Bytes"}, {"Mean size"}});
  for (const Flow& flow : flows) {
    table.add({rank_cell(flow.from), rank_cell(flow.to), amount_cell(flow.messages, count_text),
               amount_cell(flow.bytes, size_text), amount_cell(rounded_mean(flow.bytes, flow.messages), size_text)});
  }
  return tag("p", "note", fmt::format("{}, {}.", counted(traffic.messages, "message"), size_text(traffic.bytes))) +
         tag("div", "beside", traffic_map(traffic, ranks) + tag("div", table.html(traffic.flows.size(), "pair")));
}

Html collectives_html(const Traffic& traffic) {
  if (traffic.collectives.empty()) return {};
  HtmlTable table({{"Call", ColumnKind::name}, {"Calls"}, {"Bytes"}, {"Mean size"}});
  for (const auto& [name, calls, bytes] : first_rows(traffic.collectives)) {
    table.add({name_cell(name), amount_cell(calls, count_text), bytes > 0 ? amount_cell(bytes, size_text) : HtmlCell{},
               bytes > 0 ? amount_cell(rounded_mean(bytes, calls), size_text) : HtmlCell{}});
  }
  return tag("h3", std::string("Collectives") + tag("span", "note", " summed over ranks")) +
         table.html(traffic.collectives.size(), "call");
}

HtmlCell calls_cell(const ProfileRow& row, const Trace& trace) {
  if (row.function_in(trace).is_sampled()) return {"sampled"};
  return trace.timeline == Timeline::sampled || row.is_gap() ? HtmlCell{} : amount_cell(row.calls, count_text);
}

}  // namespace

Html functions_part(const Profile& profile, const Trace& trace) {
  if (profile.rows.empty()) return {};
  const std::vector<std::string> names = short_names(trace.functions);
  const bool has_spread = profile.loads.size() > 1;
  Int128 greatest = 0;
  for (const ProfileRow& row : first_rows(profile.rows, most_page_functions))
    greatest = std::max(greatest, row.exclusive.max);
  HtmlTable table({{"Function", ColumnKind::name},
                   {"Calls", ColumnKind::number, 1},
                   {"Inclusive", ColumnKind::number, 1},
                   {"Exclusive"},
                   {"Share"},
                   {has_spread ? "Spread" : "", ColumnKind::bar},
                   {"Min @rank", ColumnKind::number, 1},
                   {"Mean", ColumnKind::number, 1},
                   {"Max @rank", ColumnKind::number, 1}});
  for (const ProfileRow& row : first_rows(profile.rows, most_page_functions)) {
    const Function& function = row.function_in(trace);
    const Spread& time = row.exclusive;
    const std::string_view colour = family_of(function.role.category).name;
    std::vector<HtmlCell> cells = {
        function_cell(function.name, row.is_gap() ? function.name : names[raw(row.function)]), calls_cell(row, trace),
        amount_cell(row.inclusive.total, duration_text), amount_cell(time.total, duration_text),
        percent_cell(share(time.total, profile.busy))};
    if (has_spread) {
      cells.insert(cells.end(), {range_cell(share(time.min, greatest), share(time.mean, greatest),
                                            share(time.max, greatest), colour),
                                 time_on_rank(time.min, time.min_rank), amount_cell(time.mean, duration_text),
                                 time_on_rank(time.max, time.max_rank)});
    } else {
      cells.insert(cells.end(), {bar_cell({{share(time.total, profile.busy), colour}}), {}, {}, {}});
    }
    table.add(std::move(cells));
  }
  return tag("p", "note",
             has_spread ? "By exclusive time. The spread runs from the rank with the least to the rank with "
                          "the most, and its mark is the mean."
                        : "By exclusive time.") +
         table.html(profile.rows.size(), "function");
}

Html sites_part(const Sites& sites, const Trace& trace) {
  Html html;
  for (const std::span<const SiteRow> rows : by_operation(sites.rows)) html += operation_html(rows, trace);
  return html;
}

Html traffic_part(const Traffic& traffic, const Profile& profile) {
  std::vector<Rank> ranks;
  ranks.reserve(profile.loads.size());
  for (const RankLoad& load : profile.loads) ranks.push_back(load.rank);
  return pairs_html(traffic, ranks) + collectives_html(traffic);
}

}  // namespace ranksight
