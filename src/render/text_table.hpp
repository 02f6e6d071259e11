#pragma once

#include <string>
#include <vector>

#include "render/page.hpp"

namespace ranksight {

enum class ColumnKind {
  number,  // to the right
  word,    // to the left
  name,    // to the left, and cut at its end if the table is too wide
  path,    // the same, cut at its start
  bar,
};

struct Column {
  std::string heading;
  ColumnKind kind = ColumnKind::number;
  int dispensable = 0;  // where names would be cut too short, the columns with the highest number go first
};

struct Cell {
  Cell(std::string cell_text, Ink cell_ink = Ink::plain) : text(std::move(cell_text)), ink(cell_ink) {}
  Cell(double bar_fraction, Ink cell_ink) : ink(cell_ink), fraction(bar_fraction) {}

  std::string text;
  Ink ink;
  double fraction = 0;
};

// Aligned columns that fit the terminal. A column whose cells are all empty is left out.
class TextTable {
 public:
  explicit TextTable(std::vector<Column> columns) : columns_(std::move(columns)) {}

  // One cell for each column. Its text may come from a trace.
  void add(std::vector<Cell> cells);
  void print(Page& page) const;

 private:
  std::vector<std::size_t> natural_widths() const;
  std::vector<std::size_t> fitted_widths(std::size_t line_width) const;
  std::string line(const Page& page, const std::vector<Cell>& cells, const std::vector<std::size_t>& widths) const;

  std::vector<Column> columns_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace ranksight
