// A network test: the bandwidth between every two ranks.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "model/ids.hpp"

namespace ranksight {

// The row is the rank that measured. Cells are thousandths of a MiB/s, which is all that mpiGraph prints.
struct BandwidthTable {
  using Cell = std::uint32_t;
  static constexpr Cell unknown = std::numeric_limits<Cell>::max();
  static constexpr double cells_per_unit = 1000;

  // A row is as short as what is known of it. The diagonal is unknown.
  std::vector<std::vector<Cell>> rows;

  Cell cell(std::size_t row, std::size_t column) const {
    return column < rows[row].size() ? rows[row][column] : unknown;
  }

  // In MiB/s; NaN if unknown.
  double at(std::size_t row, std::size_t column) const {
    const Cell value = cell(row, column);
    return value == unknown ? std::numeric_limits<double>::quiet_NaN() : value / cells_per_unit;
  }
};

enum class Direction : std::uint8_t { send, recv };
constexpr std::array<Direction, 2> directions = {Direction::send, Direction::recv};

struct Endpoint {
  std::string host{};
  Rank rank = 0;  // of a whole host, its first

  bool operator==(const Endpoint&) const = default;
};

// One line of what ranksight-fabric adds to mpiGraph's results.
struct FabricExtra {
  enum class Kind : std::uint8_t {
    latency,  // of `from`, in microseconds: the median over its peers, and the most, which is to `to`
    sweep,    // bytes of a message, and the harmonic mean of the bandwidth
    retest,   // a suspect pair's bandwidth among all others, and alone
    control,  // the same of a typical pair
    corrupt,  // messages that arrived changed, and messages checked
  };

  Kind kind = Kind::latency;
  Endpoint from{};
  Endpoint to{};
  double first = 0;
  double second = 0;
};

struct FabricParameters {
  // As the input has them; empty if it does not.
  std::string message_size;
  std::string times;
  std::string window;

  bool operator==(const FabricParameters&) const = default;
};

struct FabricTest {
  FabricParameters parameters;
  std::size_t runs = 1;  // how many were averaged
  std::vector<Endpoint> endpoints;
  std::array<BandwidthTable, directions.size()> tables;
  std::vector<FabricExtra> extras;

  std::size_t size() const { return endpoints.size(); }
  const BandwidthTable& table(Direction direction) const { return tables.at(raw(direction)); }
};

// A test whose endpoint `place` stands for all those of `parts[n]` that have `places[n][endpoint] == place`, with the
// mean of their cells. A place past the last is left out. It has the first part's parameters, and no extras.
FabricTest pooled(const std::vector<const FabricTest*>& parts, const std::vector<std::vector<std::size_t>>& places,
                  std::vector<Endpoint> endpoints);

// "MsgSize 1024, Times 10, Window 50".
std::string parameters_text(const FabricParameters& parameters);

// For each of `wanted`, where it is in `known`, to which it is added if it is new. An endpoint is known by its host and
// by its turn among that host's, so ranks may be placed otherwise in the two.
std::vector<std::size_t> match_endpoints(const std::vector<Endpoint>& wanted, std::vector<Endpoint>& known);

}  // namespace ranksight
