// The local, overall and memory tables of a summary, before they have a format.
#pragma once

#include "probe/tables/summary.hpp"

namespace ranksight::probe {

struct TableStyle {
  std::string documentation_url;  // a routine links to URL/NAME.html; empty for no links
  bool has_memory = true;
};

using Cells = std::vector<std::string>;

struct TableRow {
  std::string name;
  Cells cells;
};

struct Listing {
  std::string id;
  std::string title;
  Cells headings;
  std::vector<TableRow> rows{};
  Cells total{};

  std::string total_name() const { return "Total of " + std::to_string(rows.size()); }
};

std::vector<Listing> listings_of(const Summary& summary, const TableStyle& style);

// What the timers themselves cost, as the first cells of a table of times.
Cells cost_cells(const Summary& summary);

// Sentences on the ranks, the timers' cost and their repairs.
std::vector<std::string> remarks_on(const Summary& summary);

}  // namespace ranksight::probe
