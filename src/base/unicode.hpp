// Text from a trace can hold any bytes. These make it safe to show.
#pragma once

#include <string>
#include <string_view>

namespace ranksight {

// With U+FFFD for each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);

// With control and direction characters, and bytes that are not UTF-8, spelled out as escapes.
std::string printable(std::string_view text);

// The columns that printable text takes on a terminal.
std::size_t display_width(std::string_view text);

// The longest start or end of printable text that fits in `width` columns.
std::string_view first_columns(std::string_view text, std::size_t width);
std::string_view last_columns(std::string_view text, std::size_t width);

}  // namespace ranksight
