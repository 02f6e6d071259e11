#include "render/html_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/units.hpp"
#include "probe/page/markup.hpp"
#include "render/fields.hpp"

namespace ranksight {
namespace {

Html bar_piece(double from, double width, std::string_view classes) {
  return Html::element(
      "rect",
      {{"class", std::string(classes)}, {"x", svg_percent(from)}, {"width", svg_percent(width)}, {"height", "100%"}},
      {});
}

std::string column_classes(const Column& column) {
  std::string classes;
  if (column.kind == ColumnKind::name) classes = "name";
  if (column.kind == ColumnKind::path) classes = "path";
  if (column.kind == ColumnKind::word) classes = "word";
  if (column.kind == ColumnKind::bar) classes = "drawn";
  if (column.dispensable > 0) classes += classes.empty() ? "extra" : " extra";
  return classes;
}

}  // namespace

HtmlCell name_cell(std::string_view name) { return {{name, Html::longest_name}}; }

HtmlCell amount_cell(Int128 amount, std::string (*text)(Int128)) { return {text(amount), static_cast<double>(amount)}; }

HtmlCell percent_cell(double fraction) { return {percent_text(fraction), fraction}; }

HtmlCell bar_cell(const std::vector<BarPart>& parts) {
  Html pieces;
  double filled = 0;
  for (const auto& [fraction, colour] : parts) {
    if (fraction <= 0) continue;
    pieces += bar_piece(filled, fraction, colour);
    filled += fraction;
  }
  return {tag("svg", "bar", pieces), filled};
}

HtmlCell range_cell(double min, double mean, double max, std::string_view colour) {
  const std::string x = svg_percent(mean);
  return {tag("svg", "bar range",
              bar_piece(min, max - min, colour) +
                  Html::element("line", {{"x1", x}, {"x2", x}, {"y1", "-2"}, {"y2", "12"}}, {})),
          max - min};
}

Html swatch(const Attribute& paint, const Html& label) {
  const Html square = Html::element("rect", {paint, {"width", "100%"}, {"height", "100%"}}, {});
  return tag("li", tag("svg", "swatch", square) + tag("span", label));
}

Html HtmlTable::html(std::size_t total, std::string_view noun) const {
  std::vector<markup::Column> shown;
  std::vector<markup::Row> lines(rows_.size());
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (std::ranges::all_of(rows_, [&](const auto& cells) { return cells[column].content.empty(); })) continue;
    shown.push_back({Html(columns_[column].heading).markup_, column_classes(columns_[column])});
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const auto& [content, key] = rows_[row][column];
      lines[row].push_back({content.markup_, key ? number_text(*key) : ""});
    }
  }
  Html table;
  table.markup_ = markup::table(shown, lines);
  if (rows_.size() < total)
    table += tag("p", "note", fmt::format("The top {} of {}.", count_text(rows_.size()), counted(total, noun)));
  return table;
}

}  // namespace ranksight
