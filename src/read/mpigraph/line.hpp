// One line of mpiGraph's output, whatever its spacing, letter case or launcher's prefix.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "fabric/test.hpp"

namespace ranksight::mpigraph {

enum class LineKind : std::uint8_t { other, start, message_size, times, window, ranks, header, row, extra };

struct Cells {
  std::vector<BandwidthTable::Cell> values;
  std::size_t unusable = 0;  // infinite, not a number, negative or too large: unknown in `values`
  bool has_text = false;     // something that is no number at all ended them
};

struct Line {
  std::string_view text;  // without its end
  LineKind kind = LineKind::other;
  std::string_view prefix{};  // what precedes its keyword
  std::string_view rest{};    // what follows it
  Direction direction = Direction::send;
  FabricExtra::Kind extra = FabricExtra::Kind::latency;
  std::string_view label{};  // of a row, perhaps with the end of a prefix before it
  Cells cells{};             // of a row
};

// The byte after `text` must be readable, and no digit.
Line parse_line(std::string_view text);
Cells parse_cells(std::string_view text);

// Takes a word off the front; empty at the end.
std::string_view take_word(std::string_view& text);

// Of "host:rank".
std::optional<Endpoint> parse_label(std::string_view label);

// Empty if the line is damaged.
std::optional<FabricExtra> parse_extra(const Line& line);

// Calls `visit` with each line of `text`.
template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    while (line.ends_with('\r')) line.remove_suffix(1);
    visit(parse_line(line));
  }
}

}  // namespace ranksight::mpigraph
