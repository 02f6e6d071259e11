#include "views/sites.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "base/units.hpp"
#include "render/text_table.hpp"

namespace ranksight {
namespace {

Table site_table(const Sites& sites, const SitesQuestion& question, const Trace& trace, std::size_t most) {
  std::vector<const SiteRow*> shown;
  for (const std::span<const SiteRow> group : by_operation(sites.rows)) {
    for (const SiteRow& row : group.first(std::min(most, group.size()))) shown.push_back(&row);
  }
  return {shown.size(), [&question, &trace, shown](Fields& fields, std::size_t row) {
            describe_site(fields, row < shown.size() ? *shown[row] : SiteRow{}, question, trace);
          }};
}

void print_operation(std::span<const SiteRow> rows, const Trace& trace, std::size_t most, Page& page) {
  const Operation operation = rows.front().operation;
  const auto amount_text = operation == Operation::barrier ? duration_text : size_text;
  Tally all;
  for (const SiteRow& row : rows) all.merge(row.tally);
  page.heading(title_of(operation), fmt::format("{} in all, {}", count_text(all.count), amount_text(all.total)));

  TextTable table({{"Site", ColumnKind::path},
                   {"Type", ColumnKind::word},
                   {"Detail", ColumnKind::name},
                   {"Rank"},
                   {"Thread"},
                   {"Peer"},
                   {"Count"},
                   {"Total"},
                   {"", ColumnKind::bar, 3},
                   {"Min", ColumnKind::number, 1},
                   {"Mean"},
                   {"Max", ColumnKind::number, 1}});
  const auto rank_text = [](Rank rank) { return rank == no_rank ? "" : std::to_string(rank); };
  const Ink ink = ink_of(operation == Operation::barrier ? Category::synchronisation : Category::communication);
  const std::size_t shown = std::min(most, rows.size());
  for (const SiteRow& row : rows.first(shown)) {
    const Tally& tally = row.tally;
    table.add({place_text(row, trace),
               std::string(name_of(row.type)),
               std::string(trace.sites[row.site].detail),
               rank_text(row.rank),
               row.lane ? std::to_string(trace.lanes[*row.lane].thread) : "",
               rank_text(row.peer),
               count_text(tally.count),
               amount_text(tally.total),
               {share(tally.total, all.total), ink},
               amount_text(tally.min),
               amount_text(rounded_mean(tally.total, tally.count)),
               amount_text(tally.max)});
  }
  table.print(page);
  page.note_rows_left_out(shown, rows.size(), "row");
}

void print_heap(const std::vector<HeapFigure>& figures, Page& page) {
  page.heading("Heap", "summed over ranks; the peak is the highest rank's");
  TextTable table({{"", ColumnKind::name}, {"Size"}, {"Objects"}});
  for (const HeapFigure& figure : figures) {
    table.add({figure.label, size_text(figure.bytes), figure.objects ? count_text(*figure.objects) : ""});
  }
  table.print(page);
}

}  // namespace

std::string_view title_of(Operation operation) {
  constexpr auto titles =
      std::to_array<std::string_view>({"Gets", "Puts", "Sends", "Barriers", "Array copies", "Live allocations"});
  return titles.at(raw(operation));
}

std::vector<std::span<const SiteRow>> by_operation(std::span<const SiteRow> rows) {
  std::vector<std::span<const SiteRow>> groups;
  while (!rows.empty()) {
    groups.emplace_back(std::ranges::equal_range(rows, rows.front().operation, {}, &SiteRow::operation));
    rows = rows.subspan(groups.back().size());
  }
  return groups;
}

std::string place_text(const SiteRow& row, const Trace& trace) {
  if (row.site != SiteId::none) return trace.sites[row.site].place();
  return row.context == ContextId::idle ? "(outside any call)" : joined(trace.path(row.context), " > ");
}

void print_sites(const Sites& sites, const Trace& trace, std::size_t most, Page& page) {
  for (const std::span<const SiteRow> group : by_operation(sites.rows)) print_operation(group, trace, most, page);
  if (!sites.heap.empty()) print_heap(sites.heap, page);
}

void describe_site(Fields& fields, const SiteRow& row, const SitesQuestion& question, const Trace& trace) {
  const Site& site = trace.sites[row.site];
  const bool located = row.site != SiteId::none;
  fields.field("operation", name_of(row.operation));
  fields.field("file", known_if(located, site.file));
  fields.field("line", known_if(located, site.line));
  fields.field("type", unless_empty(name_of(row.type)));
  fields.field("unit", row.operation == Operation::barrier ? "ns" : "bytes");
  fields.field("count", row.tally.count);
  fields.field("total", row.tally.total);
  fields.field("min", row.tally.min);
  fields.field("max", row.tally.max);
  fields.field("path", known_if(!located, trace.path(row.context)));
  fields.field("detail", unless_empty(site.detail));
  if (question.by_thread) {
    fields.field("rank", row.rank);
    fields.field("thread", row.lane ? Value(trace.lanes[*row.lane].thread) : Value());
  }
  if (question.by_peer) fields.field("peer", rank_or_null(row.peer));
}

void write_sites(const Sites& sites, const SitesQuestion& question, const Trace& trace, std::size_t most,
                 JsonWriter& json) {
  json.table("rows", site_table(sites, question, trace, most));
  if (sites.heap.empty()) return;
  json.table("heap", table_of(sites.heap, Top::all, [](Fields& fields, const HeapFigure& figure) {
               fields.field("label", figure.label);
               fields.field("bytes", figure.bytes);
               fields.field("objects", figure.objects);
             }));
}

Answer sites_answer(const Sites& sites, const SitesQuestion& question, const Trace& trace, const Top& top) {
  const auto text = [&](Page& page) {
    if (sites.rows.empty()) page.paragraph("No gets, puts, sends, barriers or allocations were recorded here.");
    print_sites(sites, trace, top.in_text(12), page);
    if (sites.internal_left_out == 0) return;
    page.raw_line("");
    page.note(fmt::format("{} of the runtime itself left out; --internal counts them.",
                          counted(sites.internal_left_out, "event")));
  };
  return {text, [&](JsonWriter& json) { write_sites(sites, question, trace, top.in_data(), json); },
          site_table(sites, question, trace, top.in_data())};
}

}  // namespace ranksight
