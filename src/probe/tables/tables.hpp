// The local, overall and memory tables of a summary, in each format.
#pragma once

#include "probe/tables/summary.hpp"

namespace ranksight::probe {

struct TableStyle {
  std::string documentation_url;  // a routine links to URL/NAME.html; empty for no links
  bool has_memory = true;
};

// A page is these two around a call tree, which may be absent.
std::string html_start(const TableStyle& style, bool has_tree);
std::string html_tables(const Summary& summary, const TableStyle& style, bool has_tree);

std::string text_tables(const Summary& summary, const TableStyle& style);

// With a header row, and rows for the totals and the timers' cost.
std::string csv_tables(const Summary& summary, const TableStyle& style);

// With WRFDA's columns and no header.
std::string wrfda_csv_tables(const Summary& summary, const TableStyle& style);

// Text that a page or a terminal cannot take for anything else.
std::string html_text(std::string_view text);
std::string plain_text(std::string_view text);
std::string html_routine(std::string_view name, const TableStyle& style);

// At least `width` columns.
std::string right_aligned(const std::string& text, std::size_t width);

// Tells the user if it fails.
void save_file(const std::string& path, const std::string& text);

}  // namespace ranksight::probe
