// The tables of a summary as text and as CSV.
#pragma once

#include "probe/tables/listings.hpp"

namespace ranksight::probe {

std::string text_tables(const Summary& summary, const TableStyle& style);

// With a header row, and rows for the totals and the timers' cost.
std::string csv_tables(const Summary& summary, const TableStyle& style);

// With WRFDA's columns and no header.
std::string wrfda_csv_tables(const Summary& summary, const TableStyle& style);

// Text that a terminal cannot take for anything else.
std::string plain_text(std::string_view text);

// At least `width` columns.
std::string right_aligned(const std::string& text, std::size_t width);

// Tells the user if it fails.
void save_file(const std::string& path, const std::string& text);

}  // namespace ranksight::probe
