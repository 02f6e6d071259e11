#include "fabric/summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/parallel.hpp"

namespace ranksight {
namespace {

constexpr double no_bandwidth = std::numeric_limits<double>::quiet_NaN();

struct CellSums {
  BandwidthTable::Cell min = BandwidthTable::unknown;
  BandwidthTable::Cell max = 0;
  std::uint64_t count = 0;
  std::uint64_t total = 0;
  double reciprocals = 0;

  void merge(const CellSums& other) {
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    count += other.count;
    total += other.total;
    reciprocals += other.reciprocals;
  }

  double mean() const { return count == 0 ? no_bandwidth : share(total, count) / BandwidthTable::cells_per_unit; }
};

CellSums sums_of(const std::vector<BandwidthTable::Cell>& row) {
  CellSums sums;
  for (const BandwidthTable::Cell cell : row) {
    if (cell == BandwidthTable::unknown) continue;
    sums.merge({cell, cell, 1, cell, cell == 0 ? std::numeric_limits<double>::infinity() : 1.0 / cell});
  }
  return sums;
}

// Hosts of which nothing is known come last.
double slower_side(const HostBandwidth& host) {
  return std::fmin(std::fmin(host.send, host.recv), std::numeric_limits<double>::infinity());
}

}  // namespace

SharedFabric selected(const SharedFabric& test, const Selection& selection) {
  if (selection.is_everything()) return test;
  const auto is_selected = [&](const Endpoint& endpoint) { return selection.includes(endpoint.rank, endpoint.host); };
  std::vector<Endpoint> endpoints;
  std::vector<std::size_t> places;
  for (const Endpoint& endpoint : test->endpoints) {
    places.push_back(is_selected(endpoint) ? endpoints.size() : test->size());
    if (is_selected(endpoint)) endpoints.push_back(endpoint);
  }
  FabricTest part = pooled({test.get()}, {places}, std::move(endpoints));
  for (const FabricExtra& extra : test->extras) {
    const bool is_of_pair = extra.kind != FabricExtra::Kind::latency;
    const bool is_of_all = extra.kind == FabricExtra::Kind::sweep || extra.kind == FabricExtra::Kind::control;
    if (is_of_all || (is_selected(extra.from) && (!is_of_pair || is_selected(extra.to)))) part.extras.push_back(extra);
  }
  return std::make_shared<FabricTest>(std::move(part));
}

SharedFabric by_host(const SharedFabric& test) {
  std::map<std::string_view, std::size_t> known;
  std::vector<Endpoint> hosts;
  std::vector<std::size_t> places;
  for (const Endpoint& endpoint : test->endpoints) {
    const auto [entry, is_new] = known.try_emplace(endpoint.host, hosts.size());
    if (is_new) hosts.push_back(endpoint);
    places.push_back(entry->second);
  }
  if (hosts.size() == test->size()) return test;
  FabricTest merged = pooled({test.get()}, {places}, std::move(hosts));
  merged.extras = test->extras;
  return std::make_shared<FabricTest>(std::move(merged));
}

BandwidthFigures figures_of(const BandwidthTable& table) {
  std::vector<CellSums> rows(table.rows.size());
  parallel_for(rows.size(), [&](std::size_t row) { rows[row] = sums_of(table.rows[row]); });
  CellSums all;
  for (const CellSums& row : rows) all.merge(row);
  if (all.count == 0) return {no_bandwidth, no_bandwidth, no_bandwidth, no_bandwidth};
  constexpr double scale = BandwidthTable::cells_per_unit;
  return {all.min / scale, all.max / scale, all.mean(), static_cast<double>(all.count) / all.reciprocals / scale};
}

std::vector<std::uint64_t> count_by_bandwidth(const BandwidthTable& table, double high, std::size_t bins) {
  std::vector<std::uint64_t> counts(bins);
  const double bins_per_cell = static_cast<double>(bins) / high / BandwidthTable::cells_per_unit;
  for (const std::vector<BandwidthTable::Cell>& row : table.rows) {
    for (const BandwidthTable::Cell cell : row) {
      if (cell != BandwidthTable::unknown) ++counts[std::min(bins - 1, static_cast<std::size_t>(cell * bins_per_cell))];
    }
  }
  return counts;
}

double row_mean(const BandwidthTable& table, std::size_t row) { return sums_of(table.rows[row]).mean(); }

PairBandwidth pair_bandwidth(const FabricTest& test, std::size_t from, std::size_t to) {
  return {test.endpoints[from], test.endpoints[to], test.table(Direction::send).at(from, to),
          test.table(Direction::recv).at(to, from)};
}

std::vector<PairBandwidth> slowest_pairs(const FabricTest& test, std::size_t most) {
  using Entry = std::tuple<BandwidthTable::Cell, std::size_t, std::size_t>;
  constexpr std::size_t band = 16;  // rows that go together, so that the other table is read a cache line at a time
  std::vector<Entry> heap;
  for (std::size_t first = 0; first < test.size(); first += band) {
    for (std::size_t to = 0; to < test.size(); ++to) {
      for (std::size_t from = first; from < std::min(first + band, test.size()); ++from) {
        const Entry entry{transfer_cell(test, from, to), from, to};
        if (std::get<0>(entry) == BandwidthTable::unknown || (heap.size() == most && entry > heap.front())) continue;
        heap.push_back(entry);
        std::ranges::push_heap(heap);
        if (heap.size() <= most) continue;
        std::ranges::pop_heap(heap);
        heap.pop_back();
      }
    }
  }
  std::ranges::sort_heap(heap);
  std::vector<PairBandwidth> pairs;
  pairs.reserve(heap.size());
  for (const auto& [cell, from, to] : heap) pairs.push_back(pair_bandwidth(test, from, to));
  return pairs;
}

FabricSummary summarise_fabric(const SharedFabric& test, bool show_hosts) {
  FabricSummary summary{test, by_host(test), test, {}, {}};
  const SharedFabric& listed = summary.hosts->size() > 1 ? summary.hosts : test;
  if (show_hosts) summary.shown = listed;
  for (const Direction direction : directions)
    summary.figures.at(raw(direction)) = figures_of(summary.shown->table(direction));
  summary.slowest_first.resize(listed->size());
  parallel_for(listed->size(), [&](std::size_t row) {
    summary.slowest_first[row] = {listed->endpoints[row], row_mean(listed->table(Direction::send), row),
                                  row_mean(listed->table(Direction::recv), row)};
  });
  std::ranges::stable_sort(summary.slowest_first, {}, slower_side);
  return summary;
}

}  // namespace ranksight
