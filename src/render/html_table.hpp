#pragma once

#include <optional>

#include "base/integers.hpp"
#include "render/html.hpp"
#include "render/text_table.hpp"

namespace ranksight {

struct HtmlCell {
  Html content{};
  std::optional<double> key{};  // what it sorts by, if not its text
};

HtmlCell name_cell(std::string_view name);
HtmlCell amount_cell(Int128 amount, std::string (*text)(Int128));
HtmlCell percent_cell(double fraction);

// One part of a bar.
struct BarPart {
  double fraction = 0;
  std::string_view colour;  // a class of the style sheet
};

// Its parts follow one another.
HtmlCell bar_cell(const std::vector<BarPart>& parts);

// A band from `min` to `max` with a mark at `mean`, all from 0 to 1. It sorts by the band's width.
HtmlCell range_cell(double min, double mean, double max, std::string_view colour);

// A square of colour before a name, for a legend.
Html swatch(const Attribute& paint, const Html& label);

// Sorts by any column where scripts run. A column whose cells are all empty is left out, and narrow screens leave out
// the dispensable ones.
class HtmlTable {
 public:
  explicit HtmlTable(std::vector<Column> columns) : columns_(std::move(columns)) {}

  void add(std::vector<HtmlCell> cells) { rows_.push_back(std::move(cells)); }

  // With a note if there are `total` rows, but fewer were added.
  Html html(std::size_t total, std::string_view noun) const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<HtmlCell>> rows_;
};

}  // namespace ranksight
