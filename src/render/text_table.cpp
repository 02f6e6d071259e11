#include "render/text_table.hpp"

#include <algorithm>

#include "base/unicode.hpp"

namespace ranksight {
namespace {

constexpr std::size_t column_gap = 2;
constexpr std::size_t bar_width = 10;
constexpr std::size_t readable_name_width = 26;
constexpr std::size_t least_name_width = 8;

bool can_be_cut(const Column& column) { return column.kind == ColumnKind::name || column.kind == ColumnKind::path; }

// A column of width 0 is left out.
std::size_t line_width_of(const std::vector<std::size_t>& widths) {
  std::size_t total = 0;
  for (const std::size_t width : widths) total += width == 0 || total == 0 ? width : width + column_gap;
  return total;
}

}  // namespace

void TextTable::add(std::vector<Cell> cells) {
  for (Cell& cell : cells) cell.text = printable(cell.text);
  rows_.push_back(std::move(cells));
}

std::vector<std::size_t> TextTable::natural_widths() const {
  std::vector<std::size_t> widths;
  for (const Column& column : columns_) {
    std::size_t width = column.kind == ColumnKind::bar ? bar_width : 0;
    for (const std::vector<Cell>& row : rows_) width = std::max(width, display_width(row.at(widths.size()).text));
    widths.push_back(width == 0 ? 0 : std::max(width, column.heading.size()));
  }
  return widths;
}

std::vector<std::size_t> TextTable::fitted_widths(std::size_t line_width) const {
  const std::vector<std::size_t> natural = natural_widths();
  std::vector<bool> dropped(columns_.size());
  const auto with_names_of = [&](std::size_t name_width) {
    std::vector<std::size_t> widths(natural.size());
    for (std::size_t at = 0; at < widths.size(); ++at) {
      if (!dropped[at]) widths[at] = can_be_cut(columns_[at]) ? std::min(natural[at], name_width) : natural[at];
    }
    return widths;
  };
  for (int level = std::ranges::max(columns_, {}, &Column::dispensable).dispensable; level > 0; --level) {
    if (line_width_of(with_names_of(readable_name_width)) <= line_width) break;
    for (std::size_t at = 0; at < columns_.size(); ++at) dropped[at] = columns_[at].dispensable >= level;
  }
  std::size_t name_width = line_width;
  while (name_width > least_name_width && line_width_of(with_names_of(name_width)) > line_width) --name_width;
  return with_names_of(name_width);
}

std::string TextTable::line(const Page& page, const std::vector<Cell>& cells,
                            const std::vector<std::size_t>& widths) const {
  std::string text;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (widths[at] == 0) continue;
    if (!text.empty()) text.append(column_gap, ' ');
    const ColumnKind kind = columns_[at].kind;
    const Cell& cell = cells[at];
    const std::string shown = kind == ColumnKind::bar && cell.text.empty()
                                  ? page.bar(cell.fraction, widths[at])
                                  : page.elided(cell.text, widths[at], kind == ColumnKind::path);
    const std::string padding(widths[at] - display_width(shown), ' ');
    text += kind == ColumnKind::number ? padding + page.inked(shown, cell.ink) : page.inked(shown, cell.ink) + padding;
  }
  return text;
}

void TextTable::print(Page& page) const {
  if (rows_.empty()) return;
  const std::vector<std::size_t> widths = fitted_widths(page.terminal().width);
  std::vector<Cell> headings;
  headings.reserve(columns_.size());
  for (const Column& column : columns_) headings.emplace_back(column.heading, Ink::faint);
  page.raw_line(line(page, headings, widths));
  for (const std::vector<Cell>& row : rows_) page.raw_line(line(page, row, widths));
}

}  // namespace ranksight
