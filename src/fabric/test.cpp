#include "fabric/test.hpp"

#include <map>

#include "base/parallel.hpp"

namespace ranksight {
namespace {

struct SourceRow {
  std::size_t part;
  std::size_t row;
};

std::vector<BandwidthTable::Cell> pooled_row(const std::vector<const FabricTest*>& parts,
                                             const std::vector<std::vector<std::size_t>>& places,
                                             const std::vector<SourceRow>& sources, Direction direction,
                                             std::size_t size) {
  std::vector<std::uint64_t> sums(size);
  std::vector<std::uint64_t> counts(size);
  for (const auto& [part, row] : sources) {
    const std::vector<BandwidthTable::Cell>& cells = parts[part]->table(direction).rows[row];
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::size_t place = places[part][column];
      if (place >= size || cells[column] == BandwidthTable::unknown) continue;
      sums[place] += cells[column];
      ++counts[place];
    }
  }
  std::vector<BandwidthTable::Cell> means(size, BandwidthTable::unknown);
  for (std::size_t place = 0; place < size; ++place) {
    if (counts[place] == 0) continue;
    means[place] = static_cast<BandwidthTable::Cell>((sums[place] + counts[place] / 2) / counts[place]);
  }
  return means;
}

}  // namespace

FabricTest pooled(const std::vector<const FabricTest*>& parts, const std::vector<std::vector<std::size_t>>& places,
                  std::vector<Endpoint> endpoints) {
  FabricTest result{parts.front()->parameters, 0, std::move(endpoints), {}, {}};
  std::vector<std::vector<SourceRow>> sources(result.size());
  for (std::size_t part = 0; part < parts.size(); ++part) {
    result.runs += parts[part]->runs;
    for (std::size_t row = 0; row < parts[part]->size(); ++row) {
      if (places[part][row] < result.size()) sources[places[part][row]].push_back({part, row});
    }
  }
  for (const Direction direction : directions) {
    auto& rows = result.tables.at(raw(direction)).rows;
    rows.resize(result.size());
    parallel_for(rows.size(), [&](std::size_t row) {
      rows[row] = pooled_row(parts, places, sources[row], direction, rows.size());
      rows[row][row] = BandwidthTable::unknown;
    });
  }
  return result;
}

std::string parameters_text(const FabricParameters& parameters) {
  const auto or_unknown = [](const std::string& value) { return value.empty() ? "unknown" : value; };
  return "MsgSize " + or_unknown(parameters.message_size) + ", Times " + or_unknown(parameters.times) + ", Window " +
         or_unknown(parameters.window);
}

std::vector<std::size_t> match_endpoints(const std::vector<Endpoint>& wanted, std::vector<Endpoint>& known) {
  struct Host {
    std::vector<std::size_t> places;
    std::size_t taken = 0;
  };
  std::map<std::string, Host> hosts;
  for (std::size_t place = 0; place < known.size(); ++place) hosts[known[place].host].places.push_back(place);
  std::vector<std::size_t> places;
  for (const Endpoint& endpoint : wanted) {
    Host& host = hosts[endpoint.host];
    if (host.taken == host.places.size()) {
      host.places.push_back(known.size());
      known.push_back({endpoint.host, known.empty() ? 0 : known.back().rank + 1});
    }
    places.push_back(host.places[host.taken++]);
  }
  return places;
}

}  // namespace ranksight
