#include <fmt/format.h>

#include <cmath>

#include "base/host_list.hpp"
#include "base/units.hpp"
#include "render/html_heat_map.hpp"
#include "views/fabric.hpp"
#include "views/report_page_parts.hpp"

namespace ranksight {
namespace {

HtmlCell bandwidth_cell(double value) {
  return std::isnan(value) ? HtmlCell{} : HtmlCell{fmt::format("{:.3f}", value), value};
}

double scale_top(const FabricSummary& fabric, Direction direction, const FabricLook& look) {
  return look.scale_max.value_or(std::fmax(fabric.of(direction).max, 1 / BandwidthTable::cells_per_unit));
}

Html bandwidth_map(const FabricSummary& fabric, Direction direction, const FabricLook& look) {
  const FabricTest& test = *fabric.shown;
  const BandwidthTable& table = test.table(direction);
  const bool is_send = direction == Direction::send;
  const auto fill_row = [&](std::size_t row, std::span<double> amounts) {
    const auto rest = std::ranges::transform(table.rows[row], amounts.begin(), [](BandwidthTable::Cell cell) {
      return cell == BandwidthTable::unknown ? HeatMap::nothing : static_cast<double>(cell);
    });
    std::fill(rest.out, amounts.end(), HeatMap::nothing);
  };
  HeatMap map{.labels = {},
              .values = {},
              .value_text = [](double cell) { return bandwidth_number(cell / BandwidthTable::cells_per_unit); },
              .chosen_scale = HeatScale{.high = scale_top(fabric, direction, look) * BandwidthTable::cells_per_unit},
              .fill_row = fill_row};
  const bool shares_hosts = test.size() > fabric.hosts->size();
  for (const auto& [host, rank] : test.endpoints)
    map.labels.push_back(shares_hosts || host.empty() ? fmt::format("{}:{}", host, rank) : host);
  return html_heat_map(map, {.greatest = std::ceil(fabric.of(direction).max * BandwidthTable::cells_per_unit),
                             .decimals = 3,
                             .unit = "MiB/s",
                             .row_words = is_send ? "From" : "To",
                             .column_words = is_send ? "to" : "from",
                             .caption = is_send ? "MiB/s that the row sends to the column."
                                                : "MiB/s that the row receives from the column.",
                             .by_distance = look.by_distance,
                             .interactive = look.interactive});
}

Html figures_table(const BandwidthFigures& figures) {
  HtmlTable table({{"", ColumnKind::word}, {"Minimum"}, {"Maximum"}, {"Mean"}, {"Harmonic mean"}});
  std::vector<HtmlCell> values = {{"MiB/s"}};
  std::vector<HtmlCell> shares = {{"Of the maximum"}};
  for (const double value : {figures.min, figures.max, figures.mean, figures.harmonic_mean}) {
    values.push_back(bandwidth_cell(value));
    shares.push_back(percent_cell(figures.max > 0 ? value / figures.max : 0));
  }
  table.add(std::move(values));
  table.add(std::move(shares));
  return table.html(2, "row");
}

}  // namespace

Histogram bandwidth_histogram(const FabricSummary& fabric, Direction direction, const FabricLook& look) {
  const double top = scale_top(fabric, direction, look);
  return {count_by_bandwidth(fabric.shown->table(direction), top, 64), top, bandwidth_number,
          fmt::format("How many pairs have each {} bandwidth, in MiB/s. The heights are logarithmic.",
                      direction == Direction::send ? "send" : "receive"),
          fabric.of(direction).max > top};
}

Html bandwidth_part(const FabricSummary& fabric, const FabricLook& look) {
  Html sides;
  for (const Direction direction : directions) {
    if (std::isnan(fabric.of(direction).max)) continue;
    sides += tag("div", tag("h3", direction == Direction::send ? "Send" : "Receive") +
                            figures_table(fabric.of(direction)) + bandwidth_map(fabric, direction, look) +
                            html_histogram(bandwidth_histogram(fabric, direction, look)));
  }
  return sides.empty() ? sides : tag("div", "beside", sides);
}

Html hosts_part(const FabricSummary& fabric) {
  if (fabric.slowest_first.size() < 2) return {};
  HtmlTable hosts({{"Host", ColumnKind::name}, {"Rank"}, {"Send"}, {"Receive"}});
  for (const auto& [endpoint, send, recv] : first_rows(fabric.slowest_first))
    hosts.add({name_cell(endpoint.host), rank_cell(endpoint.rank), bandwidth_cell(send), bandwidth_cell(recv)});
  HtmlTable pairs({{"From", ColumnKind::name}, {"To", ColumnKind::name}, {"Send"}, {"Receive"}});
  for (const auto& [from, to, send, recv] : slowest_pairs(*fabric.shown, most_page_rows)) {
    pairs.add({name_cell(fmt::format("{}:{}", from.host, from.rank)), name_cell(fmt::format("{}:{}", to.host, to.rank)),
               bandwidth_cell(send), bandwidth_cell(recv)});
  }
  return tag("p", "note", "In MiB/s, slowest first: each host's mean with the others, and single pairs.") +
         tag("div", "beside",
             tag("div", hosts.html(fabric.slowest_first.size(), "host")) + tag("div", pairs.html(0, "pair")));
}

Html message_sizes_part(const FabricTest& test) {
  HtmlTable table({{"Message"}, {"MiB/s"}});
  std::size_t rows = 0;
  for (const FabricExtra& extra : test.extras) {
    if (extra.kind == FabricExtra::Kind::sweep && rows++ < most_page_rows)
      table.add({amount_cell(static_cast<Int128>(extra.first), size_text), bandwidth_cell(extra.second)});
  }
  if (rows == 0) return {};
  return tag("p", "note", "The harmonic mean, with every rank sending half way round the ring.") +
         tag("div", "beside", table.html(rows, "size") + tag("div", Html()));
}

Html latency_part(const FabricTest& test) {
  std::vector<FabricExtra> latencies;
  std::ranges::copy_if(test.extras, std::back_inserter(latencies),
                       [](const FabricExtra& one) { return one.kind == FabricExtra::Kind::latency; });
  if (latencies.empty()) return {};
  std::ranges::stable_sort(latencies, std::greater(), &FabricExtra::first);
  const auto cell = [](double time) { return HtmlCell{fmt::format("{:.2f}", time), time}; };
  HtmlTable table({{"Host", ColumnKind::name}, {"Rank"}, {"Median"}, {"Most"}, {"To", ColumnKind::name}});
  for (const FabricExtra& one : first_rows(latencies)) {
    table.add({name_cell(one.from.host), rank_cell(one.from.rank), cell(one.first), cell(one.second),
               name_cell(one.to.host)});
  }
  return tag("p", "note", "Microseconds one way, highest first.") + table.html(latencies.size(), "rank");
}

Html fabric_run_part(const FabricSummary& fabric, const FabricLook& look) {
  const FabricTest& test = *fabric.ranks;
  std::vector<std::string> hosts;
  Html places;
  for (const auto& [host, rank] : test.endpoints) {
    hosts.push_back(host);
    places += tag("li", Html(fmt::format("{} {}", rank, host), Html::longest_name));
  }
  std::vector<std::pair<std::string, std::string>> facts = look.facts;
  facts.insert(facts.end(), {{"Ranks", count_text(test.size())},
                             {"Nodes", count_text(fabric.hosts->size())},
                             {"Node list", host_list(hosts)},
                             {"Parameters", parameters_text(test.parameters)},
                             {"Runs averaged", count_text(test.runs)}});
  Html list;
  for (const auto& [name, value] : facts) list += tag("dt", name) + tag("dd", Html(value, longest_list));
  Html links;
  for (const std::string& file : look.files) links += Html::element("a", {{"href", file}}, file);
  return tag("dl", list) + (links.empty() ? links : tag("nav", links)) +
         tag("details", tag("summary", "The host of each rank") + tag("ul", "places", places));
}

}  // namespace ranksight
