#include "views/call_sites.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "render/text_table.hpp"
#include "views/profile.hpp"

namespace ranksight {
namespace {

// Samples have no calls, and timers without a timeline do not keep them by place.
bool counts_calls_by_site(const Trace& trace) { return trace.timeline == Timeline::instrumented; }

// Without the file's folders, which would take the room of the figures.
std::string short_place(const Site& site) {
  const std::string place = site.place();
  return place.substr(place.rfind('/') + 1);
}

void describe_call_site(Fields& fields, const CallSiteRow& row, const Trace& trace) {
  const Function& function = trace.functions[row.function];
  const Site& site = trace.sites[row.site];
  fields.field("name", function.name);
  fields.field("file", unless_empty(site.file));
  fields.field("line", known_if(site.line != 0, site.line));
  fields.field("caller", known_if(row.caller != FunctionId::idle, trace.functions[row.caller].name));
  fields.field("calls", known_if(counts_calls_by_site(trace), row.calls));
  fields.field("time_ns", row.time.total);
  describe_spread(fields, "time", row.time);
  fields.field("bytes", known_if(counts_calls_by_site(trace), row.bytes));
  fields.field("category", name_of(function.role.category));
  fields.field("data_file", unless_empty(site.detail));
}

void print_call_sites(const CallSites& sites, std::size_t ranks, const Trace& trace, std::size_t most, Page& page) {
  Int128 all = 0;
  for (const CallSiteRow& row : sites.rows) all += row.time.total;
  page.heading("Call sites", fmt::format("{} in communication and I/O{}", duration_text(all),
                                         ranks > 1 ? "; min and max are per rank" : ""));
  TextTable table({{"Call", ColumnKind::name},
                   {"Site", ColumnKind::path},
                   {"Caller", ColumnKind::name},
                   {"File", ColumnKind::path},
                   {"Calls"},
                   {"Time"},
                   {"Share", ColumnKind::number, 1},
                   {"", ColumnKind::bar, 5},
                   {"Min @rank", ColumnKind::number, 3},
                   {"Max @rank", ColumnKind::number, 2},
                   {"Bytes"},
                   {"Per call", ColumnKind::number, 4}});
  const std::span<const CallSiteRow> shown = std::span(sites.rows).first(std::min(most, sites.rows.size()));
  Rank highest = 0;
  for (const CallSiteRow& row : shown) highest = std::max({highest, row.time.min_rank, row.time.max_rank});
  const auto on_rank = [&](Int128 time, Rank rank) {
    return ranks > 1 ? fmt::format("{} @{:<{}}", duration_text(time), rank, std::to_string(highest).size()) : "";
  };
  for (const CallSiteRow& row : shown) {
    const Function& function = trace.functions[row.function];
    const Spread& time = row.time;
    table.add({function.name,
               short_place(trace.sites[row.site]),
               row.caller == FunctionId::idle ? "" : trace.functions[row.caller].name,
               std::string(file_name(trace.sites[row.site].detail)),
               counts_calls_by_site(trace) ? count_text(row.calls) : "",
               duration_text(time.total),
               percent_text(share(time.total, all)),
               {share(time.total, all), ink_of(function.role.category)},
               on_rank(time.min, time.min_rank),
               on_rank(time.max, time.max_rank),
               row.bytes > 0 ? size_text(row.bytes) : "",
               row.bytes > 0 && row.calls > 0 ? size_text(rounded_mean(row.bytes, row.calls)) : ""});
  }
  table.print(page);
  page.note_rows_left_out(shown.size(), sites.rows.size(), "site");
}

}  // namespace

Answer call_sites_answer(const CallSites& sites, std::size_t ranks, const Trace& trace, const Top& top) {
  const Table rows = table_of(sites.rows, top.in_data(),
                              [&](Fields& fields, const CallSiteRow& row) { describe_call_site(fields, row, trace); });
  const auto text = [&, ranks](Page& page) {
    if (sites.rows.empty()) {
      page.paragraph("No calls that communicate or do I/O were recorded here.");
    } else {
      print_call_sites(sites, ranks, trace, top.in_text(20), page);
    }
  };
  return {text, [rows](JsonWriter& json) { json.table("rows", rows); }, rows};
}

}  // namespace ranksight
