#include "views/traffic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_map>

#include "base/units.hpp"
#include "render/text_table.hpp"

namespace ranksight {
namespace {

void describe_flow(Fields& fields, const Flow& flow) {
  fields.field("from", flow.from);
  fields.field("to", flow.to);
  fields.field("messages", flow.messages);
  fields.field("bytes", flow.bytes);
}

// It is logarithmic where the sizes span more than two powers of ten.
HeatScale bytes_scale(const std::vector<double>& sizes) {
  const double high = std::ranges::max(sizes);
  double low = high;
  for (const double bytes : sizes) low = bytes > 0 ? std::min(low, bytes) : low;
  const bool logarithmic = high > 100 * low;
  return {.low = logarithmic ? low : 0, .high = high, .logarithmic = logarithmic, .dark_is_high = true};
}

void print_pairs(const Traffic& traffic, std::size_t most, Page& page) {
  if (traffic.flows.empty()) return;
  page.heading("Traffic", fmt::format("{}, {}", counted(traffic.messages, "message"), size_text(traffic.bytes)));
  const std::vector<Flow> flows = heaviest_flows(traffic, most);
  TextTable table({{"From"}, {"To"}, {"Messages"}, {"Bytes"}, {"", ColumnKind::bar}, {"Mean size"}});
  for (const Flow& flow : flows) {
    table.add({std::to_string(flow.from),
               std::to_string(flow.to),
               count_text(flow.messages),
               size_text(flow.bytes),
               {share(flow.bytes, flows.front().bytes), ink_of(Category::communication)},
               size_text(rounded_mean(flow.bytes, flow.messages))});
  }
  table.print(page);
  page.note_rows_left_out(flows.size(), traffic.flows.size(), "pair");
}

void print_collectives(const Traffic& traffic, std::size_t most, Page& page) {
  if (traffic.collectives.empty()) return;
  const bool has_bytes = traffic.collective_bytes > 0;
  page.heading("Collectives", has_bytes
                                  ? size_text(traffic.collective_bytes) + "; calls and bytes are summed over ranks"
                                  : "calls are summed over ranks");
  TextTable table({{"Call", ColumnKind::name}, {"Calls"}, {"Bytes"}, {"", ColumnKind::bar, 1}, {"Mean size"}});
  const std::size_t shown = std::min(most, traffic.collectives.size());
  for (const auto& [name, calls, bytes] : std::span(traffic.collectives).first(shown)) {
    table.add({name,
               count_text(calls),
               bytes > 0 ? size_text(bytes) : "",
               {share(bytes, traffic.collectives.front().bytes), ink_of(Category::communication)},
               bytes > 0 ? size_text(rounded_mean(bytes, calls)) : ""});
  }
  table.print(page);
  page.note_rows_left_out(shown, traffic.collectives.size(), "call");
}

}  // namespace

HeatMap bytes_map(const Traffic& traffic, std::size_t room, std::span<const Rank> silent) {
  std::unordered_map<Rank, std::size_t> rows;
  for (const Rank rank : silent) rows.try_emplace(rank);
  for (const Flow& flow : traffic.flows) {
    rows.try_emplace(flow.from);
    rows.try_emplace(flow.to);
  }
  std::vector<Rank> ranks(rows.size());
  std::ranges::copy(std::views::keys(rows), ranks.begin());
  std::ranges::sort(ranks);
  const std::size_t group = (ranks.size() + room - 1) / room;

  HeatMap map{{}, {}, [](double bytes) { return size_text(static_cast<Int128>(std::round(bytes))); }};
  for (std::size_t first = 0; first < ranks.size(); first += group) {
    const std::size_t last = std::min(first + group, ranks.size()) - 1;
    map.labels.push_back(first == last ? std::to_string(ranks[first])
                                       : fmt::format("{}-{}", ranks[first], ranks[last]));
  }
  map.values.resize(map.labels.size() * map.labels.size());
  for (std::size_t at = 0; at < ranks.size(); ++at) rows[ranks[at]] = at / group;
  for (const Flow& flow : traffic.flows)
    map.values[rows[flow.from] * map.labels.size() + rows[flow.to]] += static_cast<double>(flow.bytes);
  map.chosen_scale = bytes_scale(map.values);
  return map;
}

Table flow_table(const Traffic& traffic, std::size_t most) {
  if (most == Top::all) return table_of(traffic.flows, most, describe_flow);
  const std::vector<Flow> flows = heaviest_flows(traffic, most);
  return {flows.size(), [flows](Fields& fields, std::size_t row) {
            describe_flow(fields, row < flows.size() ? flows[row] : Flow{});
          }};
}

Table collective_table(const Traffic& traffic, std::size_t most) {
  return table_of(traffic.collectives, most, [](Fields& fields, const CollectiveVolume& call) {
    fields.field("name", call.name);
    fields.field("calls", call.calls);
    fields.field("bytes", call.bytes);
  });
}

void print_traffic(const Traffic& traffic, std::size_t most, bool with_map, Page& page) {
  print_pairs(traffic, most, page);
  if (with_map && traffic.bytes > 0) {
    page.heading("Bytes", "from the row's rank to the column's");
    print_heat_map(bytes_map(traffic, heat_map_room(page)), page);
  }
  print_collectives(traffic, most, page);
}

Answer traffic_answer(const Traffic& traffic, const Top& top) {
  const Table flows = flow_table(traffic, top.in_data());
  const auto text = [&](Page& page) {
    if (traffic.flows.empty() && traffic.collectives.empty())
      page.paragraph("No messages, gets, puts or collectives were recorded here.");
    print_traffic(traffic, top.in_text(10), true, page);
    if (traffic.without_peer == 0) return;
    page.raw_line("");
    page.note(
        fmt::format("{} left out, for which the trace names no peer.", counted(traffic.without_peer, "transfer")));
  };
  return {text,
          [&, flows](JsonWriter& json) {
            json.table("traffic", flows);
            json.table("collectives", collective_table(traffic, top.in_data()));
            json.field("without_peer", traffic.without_peer);
          },
          flows};
}

}  // namespace ranksight
