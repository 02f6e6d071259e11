#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "render/colours.hpp"
#include "render/heat_map.hpp"
#include "render/text_table.hpp"

namespace ranksight {
namespace {

constexpr std::size_t figure_width = 10;
constexpr std::size_t label_room = 14;
constexpr std::size_t level_count = 4;

void print_figures(const HeatMap& map, Page& page) {
  const double high = map.scale().high;
  std::vector<double> amounts(map.labels.size());
  std::vector<Column> columns = {{""}};
  for (const std::string& label : map.labels) columns.push_back({label});
  TextTable table(columns);
  for (std::size_t row = 0; row < map.labels.size(); ++row) {
    std::vector<Cell> cells = {{map.labels[row], Ink::faint}};
    map.read_row(row, amounts);
    for (const double amount : amounts) {
      cells.push_back(amount == HeatMap::nothing
                          ? Cell(".")
                          : Cell(map.value_text(amount), 2 * amount > high ? Ink::bold : Ink::plain));
    }
    table.add(cells);
  }
  table.print(page);
}

// Level 0 is nothing. In colour, the characters vanish in their background, but still tell the level when copied.
std::string shade(const Page& page, const HeatScale& scale, std::size_t level) {
  constexpr std::array<std::string_view, level_count + 1> blocks = {"· ", "░░", "▒▒", "▓▓", "██"};
  constexpr std::array<std::string_view, level_count + 1> plain = {". ", "--", "++", "**", "##"};
  const std::string_view characters = (page.terminal().unicode ? blocks : plain).at(level);
  if (level == 0 || !page.terminal().colour) return std::string(characters);
  const Rgb colour = scale.colour_at((static_cast<double>(level) - 0.5) / level_count);
  return fmt::format("\x1b[38;5;{0};48;5;{0}m{1}\x1b[0m", terminal_colour(colour), characters);
}

std::size_t level_of(double amount, const HeatScale& scale) {
  if (amount == HeatMap::nothing) return 0;
  return std::max<std::size_t>(1, static_cast<std::size_t>(std::ceil(scale.place_of(amount) * level_count)));
}

void print_shades(const HeatMap& map, Page& page) {
  const HeatScale scale = map.scale();
  std::vector<double> amounts(map.labels.size());
  const std::size_t label_width = std::ranges::max(map.labels, {}, &std::string::size).size();
  std::string axis;
  for (std::size_t column = 0; column < map.labels.size(); column += 4) {
    axis += fmt::format("{:<8}", map.labels[column].substr(0, map.labels[column].find('-')));
  }
  page.raw_line(
      page.inked(page.elided(fmt::format("{:{}}  {}", "", label_width, axis), page.terminal().width), Ink::faint));
  for (std::size_t row = 0; row < map.labels.size(); ++row) {
    std::string line = page.inked(fmt::format("{:>{}}  ", map.labels[row], label_width), Ink::faint);
    map.read_row(row, amounts);
    for (const double amount : amounts) line += shade(page, scale, level_of(amount, scale));
    page.raw_line(line);
  }
  std::string legend = "Up to:";
  for (std::size_t level = 1; level <= level_count; ++level) {
    legend += fmt::format("  {} {}", shade(page, scale, level),
                          map.value_text(scale.amount_at(static_cast<double>(level) / level_count)));
  }
  if (page.terminal().colour) {
    page.raw_line(legend);
  } else {
    page.paragraph(legend);
  }
}

}  // namespace

std::size_t heat_map_room(const Page& page) {
  return std::min<std::size_t>(32, (page.terminal().width - label_room) / 2);
}

void print_heat_map(const HeatMap& map, Page& page) {
  if (map.labels.empty()) return;
  if (map.labels.size() * figure_width + figure_width <= page.terminal().width) {
    print_figures(map, page);
  } else {
    print_shades(map, page);
  }
}

}  // namespace ranksight
