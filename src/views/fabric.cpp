#include "views/fabric.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/units.hpp"
#include "render/heat_map.hpp"
#include "render/text_table.hpp"

namespace ranksight {
namespace {

// The mean of the block's slowest row or column, so that one slow host shows and one unlucky pair does not.
double block_bandwidth(const BandwidthTable& table, std::size_t top, std::size_t left, std::size_t group) {
  std::vector<std::pair<double, double>> lines(2 * group);  // sum and count of each row, then of each column
  for (std::size_t down = 0; down < group && top + down < table.rows.size(); ++down) {
    for (std::size_t across = 0; across < group; ++across) {
      const double value = table.at(top + down, left + across);
      if (std::isnan(value)) continue;
      for (auto* const line : {&lines[down], &lines[group + across]}) *line = {line->first + value, line->second + 1};
    }
  }
  double least = std::numeric_limits<double>::quiet_NaN();
  for (const auto& [sum, count] : lines) least = count > 0 ? std::fmin(least, sum / count) : least;
  return std::isnan(least) ? 0 : least;
}

void print_bandwidth_map(const FabricTest& test, Page& page) {
  const std::size_t group = (test.size() + heat_map_room(page) - 1) / heat_map_room(page);
  HeatMap map{{}, {}, bandwidth_number};
  for (std::size_t top = 0; top < test.size(); top += group) {
    const Rank first = test.endpoints[top].rank;
    const Rank last = test.endpoints[std::min(top + group, test.size()) - 1].rank;
    map.labels.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
    for (std::size_t left = 0; left < test.size(); left += group)
      map.values.push_back(block_bandwidth(test.table(Direction::send), top, left, group));
  }
  if (std::ranges::max(map.values) == 0) return;
  page.heading("Send", group == 1 ? "MiB/s from the row's rank to the column's"
                                  : "MiB/s from the row's ranks to the column's, of the slowest of them");
  print_heat_map(map, page);
}

void print_bandwidth_figures(const FabricSummary& fabric, Page& page) {
  const FabricTest& test = *fabric.shown;
  page.heading("Bandwidth", fmt::format("MiB/s between {}; {}{}", fabric.shown == fabric.ranks ? "ranks" : "hosts",
                                        parameters_text(test.parameters),
                                        test.runs > 1 ? fmt::format("; the mean of {} runs", test.runs) : ""));
  TextTable table({{"", ColumnKind::word}, {"Minimum"}, {"Maximum"}, {"Mean"}, {"Harmonic mean"}});
  for (const Direction direction : directions) {
    const auto& [min, max, mean, harmonic_mean] = fabric.of(direction);
    table.add({std::string(direction == Direction::send ? "Send" : "Receive"), bandwidth_number(min),
               bandwidth_number(max), bandwidth_number(mean), bandwidth_number(harmonic_mean)});
  }
  table.print(page);
}

void print_slowest_hosts(const FabricSummary& fabric, std::size_t most, Page& page) {
  const bool of_hosts = fabric.hosts->size() > 1;
  page.heading(of_hosts ? "Hosts" : "Ranks", "slowest first, by their mean MiB/s with the others");
  double best = 0;
  for (const HostBandwidth& host : fabric.slowest_first) best = std::fmax(best, std::fmax(host.send, host.recv));
  const auto bar = [&](double value) { return Cell(value > 0 ? value / best : 0, Ink::blue); };
  TextTable table({{"Host", ColumnKind::name},
                   {"Rank"},
                   {"Send"},
                   {"", ColumnKind::bar, 1},
                   {"Receive"},
                   {"", ColumnKind::bar, 1}});
  for (const auto& [endpoint, send, recv] :
       std::span(fabric.slowest_first).first(std::min(most, fabric.slowest_first.size()))) {
    table.add({endpoint.host, std::to_string(endpoint.rank), bandwidth_number(send), bar(send), bandwidth_number(recv),
               bar(recv)});
  }
  table.print(page);
  page.note_rows_left_out(most, fabric.slowest_first.size(), of_hosts ? "host" : "rank");
}

void print_slowest_pairs(const FabricTest& test, std::size_t most, Page& page) {
  const std::vector<PairBandwidth> pairs = slowest_pairs(test, most);
  if (pairs.empty()) return;
  page.heading("Slowest pairs", "MiB/s, as the sender and the receiver measured it");
  TextTable table({{"From", ColumnKind::name}, {"Rank"}, {"To", ColumnKind::name}, {"Rank"}, {"Send"}, {"Receive"}});
  for (const auto& [from, to, send, recv] : pairs) {
    table.add({from.host, std::to_string(from.rank), to.host, std::to_string(to.rank), bandwidth_number(send),
               bandwidth_number(recv)});
  }
  table.print(page);
}

void print_fabric_extras(const FabricTest& test, std::size_t most, Page& page) {
  std::vector<FabricExtra> latencies;
  TextTable sizes({{"Message"}, {"MiB/s"}});
  bool has_sizes = false;
  for (const FabricExtra& extra : test.extras) {
    if (extra.kind == FabricExtra::Kind::latency) latencies.push_back(extra);
    if (extra.kind != FabricExtra::Kind::sweep) continue;
    sizes.add({size_text(static_cast<Int128>(extra.first)), bandwidth_number(extra.second)});
    has_sizes = true;
  }
  if (has_sizes) {
    page.heading("Message sizes", "the harmonic mean, with every rank sending half way round the ring");
    sizes.print(page);
  }
  if (latencies.empty()) return;
  std::ranges::stable_sort(latencies, std::greater(), &FabricExtra::first);
  page.heading("Latency", "microseconds one way, highest first");
  TextTable table({{"Host", ColumnKind::name}, {"Rank"}, {"Median"}, {"Most"}, {"To", ColumnKind::name}});
  for (const FabricExtra& one : std::span(latencies).first(std::min(most, latencies.size()))) {
    table.add({one.from.host, std::to_string(one.from.rank), fmt::format("{:.2f}", one.first),
               fmt::format("{:.2f}", one.second), one.to.host});
  }
  table.print(page);
  page.note_rows_left_out(most, latencies.size(), "rank");
}

void write_fabric_extras(const FabricTest& test, JsonWriter& json) {
  struct Names {
    std::string_view table, first, second;
  };
  constexpr auto by_kind = std::to_array<Names>({{"latencies", "median_us", "max_us"},
                                                 {"sizes", "bytes", "harmonic_mean"},
                                                 {"retests", "loaded", "alone"},
                                                 {"controls", "loaded", "alone"},
                                                 {"corruptions", "changed", "checked"}});
  for (std::size_t kind = 0; kind < by_kind.size(); ++kind) {
    std::vector<FabricExtra> rows;
    std::ranges::copy_if(test.extras, std::back_inserter(rows), [&](const auto& one) { return raw(one.kind) == kind; });
    json.table(by_kind.at(kind).table, table_of(rows, Top::all, [&](Fields& fields, const FabricExtra& extra) {
                 fields.field("from", known_if(extra.kind != FabricExtra::Kind::sweep, extra.from.rank));
                 fields.field("to", known_if(extra.kind != FabricExtra::Kind::sweep, extra.to.rank));
                 fields.field(by_kind.at(kind).first, extra.first);
                 fields.field(by_kind.at(kind).second, extra.second);
               }));
  }
}

void write_fabric_json(const FabricSummary& fabric, std::size_t most, bool with_values, JsonWriter& json) {
  const FabricTest& test = *fabric.shown;
  std::vector<std::string> hosts;
  std::vector<Rank> ranks;
  for (const Endpoint& endpoint : test.endpoints) {
    hosts.push_back(endpoint.host);
    ranks.push_back(endpoint.rank);
  }
  json.field("hosts", hosts);
  json.field("ranks", ranks);
  json.field("message_size", parse_size(test.parameters.message_size));
  json.field("times", parse_size(test.parameters.times));
  json.field("window", parse_size(test.parameters.window));
  json.field("runs", test.runs);
  for (const Direction direction : directions) {
    json.begin_group(name_of(direction));
    describe_figures(json, fabric.of(direction));
    if (with_values) {
      json.begin_list("values");
      std::vector<double> values(test.size());
      for (std::size_t row = 0; row < test.size(); ++row) {
        for (std::size_t column = 0; column < test.size(); ++column)
          values[column] = test.table(direction).at(row, column);
        values[row] = 0;
        json.field({}, values);
      }
      json.end_group();
    }
    json.end_group();
  }
  json.table("slowest_first", host_bandwidth_table(fabric, most));
  write_fabric_extras(test, json);
}

void describe_pair(Fields& fields, const PairBandwidth& pair) {
  fields.field("from", pair.from.rank);
  fields.field("to", pair.to.rank);
  fields.field("from_host", pair.from.host);
  fields.field("to_host", pair.to.host);
  fields.field("send", pair.send);
  fields.field("recv", pair.recv);
}

// All pairs by sender and receiver, or else the `most` slowest.
Table pair_table(const FabricTest& test, std::size_t most) {
  if (most != Top::all) {
    const std::vector<PairBandwidth> pairs = slowest_pairs(test, most);
    return {pairs.size(), [pairs](Fields& fields, std::size_t row) {
              describe_pair(fields, row < pairs.size() ? pairs[row] : PairBandwidth{});
            }};
  }
  const std::size_t others = std::max<std::size_t>(test.size(), 1) - 1;
  return {test.size() * others, [&test, others](Fields& fields, std::size_t row) {
            if (row == test.size() * others) {
              describe_pair(fields, {});
              return;
            }
            const std::size_t from = row / others;
            describe_pair(fields, pair_bandwidth(test, from, row % others + (row % others >= from ? 1 : 0)));
          }};
}

}  // namespace

std::string_view name_of(Direction direction) { return direction == Direction::send ? "send" : "recv"; }

std::string bandwidth_number(double mebibytes_per_second) {
  if (std::isnan(mebibytes_per_second)) return "";
  return mebibytes_per_second >= 100 ? count_text(std::llround(mebibytes_per_second))
                                     : fmt::format("{:.3g}", mebibytes_per_second);
}

void describe_figures(Fields& fields, const BandwidthFigures& figures) {
  fields.field("min", figures.min);
  fields.field("max", figures.max);
  fields.field("mean", figures.mean);
  fields.field("harmonic_mean", figures.harmonic_mean);
}

Table host_bandwidth_table(const FabricSummary& fabric, std::size_t most) {
  return table_of(fabric.slowest_first, most, [](Fields& fields, const HostBandwidth& host) {
    fields.field("host", host.endpoint.host);
    fields.field("rank", host.endpoint.rank);
    fields.field("send", host.send);
    fields.field("recv", host.recv);
  });
}

void print_fabric(const FabricSummary& fabric, const Top& top, Page& page) {
  if (fabric.shown->size() < 2) {
    page.paragraph("There are fewer than two ranks here, so there is no bandwidth between them.");
    return;
  }
  print_bandwidth_figures(fabric, page);
  print_slowest_hosts(fabric, top.in_text(8), page);
  print_slowest_pairs(*fabric.shown, top.in_text(5), page);
  print_fabric_extras(*fabric.shown, top.in_text(5), page);
  print_bandwidth_map(*fabric.shown, page);
}

void write_fabric_summary(const FabricSummary& fabric, std::size_t most, JsonWriter& json) {
  write_fabric_json(fabric, most, false, json);
}

Answer fabric_answer(const FabricSummary& fabric, const Top& top) {
  return {[&](Page& page) { print_fabric(fabric, top, page); },
          [&](JsonWriter& json) { write_fabric_json(fabric, top.in_data(), true, json); },
          pair_table(*fabric.shown, top.in_data())};
}

}  // namespace ranksight
