// The rows of the reports, from the sums per site.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/sites.hpp"
#include "apps/compat/gasnet_trace/options.hpp"
#include "read/gasnet/gasnet.hpp"

namespace ranksight::gasnet_trace {

// All that was read.
struct Summary {
  const Trace& trace;
  gasnet::Facts facts;
  Sites sites;

  // One thread waits in a barrier for all of its node, so it stands for this many.
  std::uint64_t weight_of(Rank node) const;
};

// One of the sums behind a row, with what orders it.
struct Part {
  std::uint32_t site_order;  // the SiteId until the sites are ordered
  std::uint32_t type_order;
  const SiteRow* sums;
};

struct Row {
  Tally tally;  // barriers are weighted
  const Site* site;
  std::uint32_t file;  // in Table::files
  Rank peer;
  std::span<const Part> parts;
  TransferType type;

  // "GLOBAL@3"
  std::string type_text() const;
};

// The sorted rows of one report.
struct Table {
  Table(const Summary& summary, const Options& options, Operation operation);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  std::vector<std::string_view> files;  // rising
  std::vector<Part> parts;
  std::vector<Row> rows;
};

// A line below a row.
struct Share {
  std::string name;  // "3" or "4..7"
  Tally tally;
};

// By thread; for barriers and allocations by node.
std::vector<Share> shares_of(const Row& row, const Summary& summary);

double mean_of(const Tally& tally);

}  // namespace ranksight::gasnet_trace
