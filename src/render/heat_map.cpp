#include "render/heat_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "render/text_table.hpp"

namespace ranksight {
namespace {

constexpr std::size_t figure_width = 10;
constexpr std::size_t label_room = 14;
constexpr std::size_t shade_count = 4;

void print_figures(const HeatMap& map, Page& page) {
  const double greatest = std::ranges::max(map.values);
  std::vector<Column> columns = {{""}};
  for (const std::string& label : map.labels) columns.push_back({label});
  TextTable table(columns);
  for (std::size_t row = 0; row < map.labels.size(); ++row) {
    std::vector<Cell> cells = {{map.labels[row], Ink::faint}};
    for (std::size_t column = 0; column < map.labels.size(); ++column) {
      const double value = map.values[row * map.labels.size() + column];
      cells.emplace_back(value == 0 ? "." : map.value_text(value), 2 * value > greatest ? Ink::bold : Ink::plain);
    }
    table.add(cells);
  }
  table.print(page);
}

// 0 is nothing.
std::string_view shade(const Page& page, std::size_t level) {
  constexpr std::array<std::string_view, shade_count + 1> blocks = {"· ", "░░", "▒▒", "▓▓", "██"};
  constexpr std::array<std::string_view, shade_count + 1> plain = {". ", "--", "++", "**", "##"};
  return (page.terminal().unicode ? blocks : plain).at(level);
}

void print_shades(const HeatMap& map, Page& page) {
  const double step = std::ranges::max(map.values) / shade_count;
  const std::size_t label_width = std::ranges::max(map.labels, {}, &std::string::size).size();
  std::string axis;
  for (std::size_t column = 0; column < map.labels.size(); column += 4) {
    axis += fmt::format("{:<8}", map.labels[column].substr(0, map.labels[column].find('-')));
  }
  page.raw_line(
      page.inked(page.elided(fmt::format("{:{}}  {}", "", label_width, axis), page.terminal().width), Ink::faint));
  for (std::size_t row = 0; row < map.labels.size(); ++row) {
    std::string line = page.inked(fmt::format("{:>{}}  ", map.labels[row], label_width), Ink::faint);
    for (std::size_t column = 0; column < map.labels.size(); ++column) {
      const double value = map.values[row * map.labels.size() + column];
      line += shade(page, value == 0 ? 0 : std::min(shade_count, static_cast<std::size_t>(std::ceil(value / step))));
    }
    page.raw_line(line);
  }
  std::string legend = "Up to:";
  for (std::size_t level = 1; level <= shade_count; ++level) {
    legend += fmt::format("  {} {}", shade(page, level), map.value_text(step * static_cast<double>(level)));
  }
  page.paragraph(legend);
}

}  // namespace

std::size_t heat_map_room(const Page& page) {
  return std::min<std::size_t>(32, (page.terminal().width - label_room) / 2);
}

void print_heat_map(const HeatMap& map, Page& page) {
  if (map.values.empty()) return;
  if (map.labels.size() * figure_width + figure_width <= page.terminal().width) {
    print_figures(map, page);
  } else {
    print_shades(map, page);
  }
}

}  // namespace ranksight
