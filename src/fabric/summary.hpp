// Figures of a fabric test. Bandwidths are MiB/s, and NaN where nothing is known.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "fabric/test.hpp"
#include "model/selection.hpp"

namespace ranksight {

using SharedFabric = std::shared_ptr<const FabricTest>;

// Only the pairs of selected ranks.
SharedFabric selected(const SharedFabric& test, const Selection& selection);

// An endpoint for each host, with the means of its ranks. What stays within a host is left out.
SharedFabric by_host(const SharedFabric& test);

struct BandwidthFigures {
  double min;
  double max;
  double mean;
  double harmonic_mean;
};

BandwidthFigures figures_of(const BandwidthTable& table);

// How many cells lie in each of `bins` equal parts of 0 to `high`. The last also counts those above.
std::vector<std::uint64_t> count_by_bandwidth(const BandwidthTable& table, double high, std::size_t bins);

// Of its known cells.
double row_mean(const BandwidthTable& table, std::size_t row);

struct HostBandwidth {
  Endpoint endpoint{};
  double send = 0;  // the mean to the other hosts
  double recv = 0;
};

// What `to` received of `from`, as each of them measured it.
struct PairBandwidth {
  Endpoint from{};
  Endpoint to{};
  double send = 0;
  double recv = 0;
};

PairBandwidth pair_bandwidth(const FabricTest& test, std::size_t from, std::size_t to);

// Slowest first.
std::vector<PairBandwidth> slowest_pairs(const FabricTest& test, std::size_t most);

// The lesser of the known cells for this transfer: a side that posts late sees it end too soon.
inline BandwidthTable::Cell transfer_cell(const FabricTest& test, std::size_t from, std::size_t to) {
  return std::min(test.table(Direction::send).cell(from, to), test.table(Direction::recv).cell(to, from));
}

struct FabricSummary {
  SharedFabric ranks;
  SharedFabric hosts;
  SharedFabric shown;                                       // one of those
  std::array<BandwidthFigures, directions.size()> figures;  // of `shown`
  std::vector<HostBandwidth> slowest_first;                 // ranks, if there is only one host

  const BandwidthFigures& of(Direction direction) const { return figures.at(raw(direction)); }
};

// A test on one host is always shown by rank.
FabricSummary summarise_fabric(const SharedFabric& test, bool show_hosts);

}  // namespace ranksight
