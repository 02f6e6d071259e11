#include "render/html_heat_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/integers.hpp"
#include "base/parallel.hpp"
#include "render/canvas.hpp"
#include "render/fields.hpp"

namespace ranksight {
namespace {

constexpr Rgb blank_colour = 0xDDDDDD;
constexpr int heat_shades = 256;

// Viridis. `place` is from 0 to 1.
Rgb heat_colour(double place, const HeatMapStyle& style) {
  constexpr auto stops = std::to_array<Rgb>(
      {0x440154, 0x482878, 0x3E4989, 0x31688E, 0x26828E, 0x1F9E89, 0x35B779, 0x6ECE58, 0xB5DE2B, 0xFDE725});
  const double position = (style.dark_is_high ? 1 - place : place) * (stops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  Rgb colour = 0;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const double from = stops.at(stop) >> shift & 0xFFU;
    const double to = stops.at(stop + 1) >> shift & 0xFFU;
    colour |= static_cast<Rgb>(std::lround(std::lerp(from, to, position - static_cast<double>(stop)))) << shift;
  }
  return colour;
}

double place_on_scale(double amount, const HeatMapStyle& style) {
  const double place = style.logarithmic ? std::log(amount / style.low) / std::log(style.high / style.low)
                                         : (amount - style.low) / (style.high - style.low);
  return std::clamp(place, 0.0, 1.0);
}

// As heat_map.js reads them: each cell's amount plus one in `width` bytes, the lowest first, with 0 for nothing.
// Of a block, two more bytes follow: the row and the column of its least amount.
class PackedCells {
 public:
  explicit PackedCells(const HeatGrid& grid)
      : block_((grid.labels.size() + most_heat_cells - 1) / most_heat_cells),
        side_((grid.labels.size() + block_ - 1) / block_),
        width_((static_cast<std::size_t>(std::bit_width(std::min(grid.greatest, HeatGrid::nothing - 1) + 1)) + 7) / 8),
        stride_(width_ + (block_ > 1 ? 2 : 0)),
        bytes_(side_ * side_ * stride_, '\0') {
    parallel_for(side_, [&](std::size_t row) { pack_row(grid, row); });
  }

  std::size_t block() const { return block_; }
  std::size_t side() const { return side_; }
  std::size_t width() const { return width_; }
  std::string take_bytes() { return std::move(bytes_); }

  std::uint64_t at(std::size_t row, std::size_t column) const {
    std::uint64_t stored = 0;
    std::memcpy(&stored, &bytes_[(row * side_ + column) * stride_], width_);
    return stored - 1;
  }

 private:
  void pack_row(const HeatGrid& grid, std::size_t row) {
    const std::size_t size = grid.labels.size();
    std::vector<std::uint64_t> cells(size);
    std::vector<std::uint64_t> least(side_, HeatGrid::nothing);
    char* const out = &bytes_[row * side_ * stride_];
    for (std::size_t down = 0; down < block_ && row * block_ + down < size; ++down) {
      grid.fill_row(row * block_ + down, block_ == 1 ? least : cells);
      for (std::size_t column = 0; block_ > 1 && column < side_; ++column) {
        for (std::size_t across = 0; across < block_ && column * block_ + across < size; ++across) {
          if (cells[column * block_ + across] >= least[column]) continue;
          least[column] = cells[column * block_ + across];
          out[column * stride_ + width_] = static_cast<char>(down);
          out[column * stride_ + width_ + 1] = static_cast<char>(across);
        }
      }
    }
    for (std::size_t column = 0; column < side_; ++column) {
      const std::uint64_t stored = least[column] + 1;
      for (std::size_t byte = 0; byte < width_; ++byte)
        out[column * stride_ + byte] = static_cast<char>(stored >> (8 * byte));
    }
  }

  std::size_t block_;
  std::size_t side_;
  std::size_t width_;
  std::size_t stride_;
  std::string bytes_;
};

// What shows without scripts. A pixel has the least of its cells, so that no slow row is lost.
Html heat_picture(const PackedCells& cells, const HeatMapStyle& style) {
  constexpr std::size_t most_pixels = 128;
  const std::size_t group = (cells.side() + most_pixels - 1) / most_pixels;
  const std::size_t side = (cells.side() + group - 1) / group;
  Canvas canvas(static_cast<int>(side), static_cast<int>(side), blank_colour);
  parallel_for(side, [&](std::size_t y) {
    std::vector<std::uint64_t> least(side, HeatGrid::nothing);
    for (std::size_t row = y * group; row < std::min((y + 1) * group, cells.side()); ++row) {
      std::size_t column = style.by_distance ? row : 0;
      for (std::size_t x = 0, shown = 0; x < side; ++x) {
        for (; shown < std::min((x + 1) * group, cells.side()); ++shown) {
          least[x] = std::min(least[x], cells.at(row, column));
          column = column + 1 == cells.side() ? 0 : column + 1;
        }
      }
    }
    for (std::size_t x = 0; x < side; ++x) {
      if (least[x] == HeatGrid::nothing) continue;
      canvas.fill(static_cast<int>(x), static_cast<int>(y), 1, 1,
                  heat_colour(place_on_scale(static_cast<double>(least[x]), style), style));
    }
  });
  return Html::png(canvas.png(), "Heat map");
}

std::vector<AxisLabel> heat_labels(const HeatGrid& grid, std::size_t most, bool of_distances) {
  const std::size_t size = grid.labels.size();
  std::vector<AxisLabel> labels;
  for (std::size_t at = 0; at < size; at += (size + most - 1) / most) {
    labels.push_back(
        {share(2 * Int128{at} + 1, 2 * Int128{size}), of_distances ? fmt::format("+{}", at) : grid.labels[at]});
  }
  return labels;
}

Html heat_legend(const HeatGrid& grid, const HeatMapStyle& style) {
  Canvas colours(heat_shades, 1, blank_colour);
  for (int shade = 0; shade < heat_shades; ++shade)
    colours.fill(shade, 0, 1, 1, heat_colour(share(shade, heat_shades - 1), style));
  std::vector<AxisLabel> labels;
  for (const double place : {0.0, 0.5, 1.0}) {
    labels.push_back({place, grid.legend_text(style.logarithmic ? style.low * std::pow(style.high / style.low, place)
                                                                : std::lerp(style.low, style.high, place))});
  }
  return tag("div", "scale", Html::png(colours.png(), "Colour scale") + bottom_axis(labels));
}

// Red, green and blue of each shade, and last of nothing.
std::string heat_palette(const HeatMapStyle& style) {
  std::string bytes;
  for (int shade = 0; shade <= heat_shades; ++shade) {
    const Rgb colour = shade < heat_shades ? heat_colour(share(shade, heat_shades - 1), style) : blank_colour;
    bytes += {static_cast<char>(colour >> 16U), static_cast<char>(colour >> 8U), static_cast<char>(colour)};
  }
  return bytes;
}

}  // namespace

Html html_heat_map(const HeatGrid& grid, const HeatMapStyle& style) {
  if (grid.labels.empty()) return {};
  PackedCells cells(grid);
  const bool short_labels = std::ranges::all_of(grid.labels, [](const std::string& label) { return label.size() < 4; });
  const Html plot = left_axis(heat_labels(grid, 16, false)) + tag("div", "cells", heat_picture(cells, style)) +
                    bottom_axis(heat_labels(grid, short_labels ? 16 : 4, style.by_distance));
  std::string caption =
      fmt::format("{} The scale is {}; grey is nothing.", grid.caption, style.logarithmic ? "logarithmic" : "linear");
  if (cells.block() > 1) caption += fmt::format(" A cell shows the least of {0} by {0} pairs.", cells.block());
  Html content = tag("div", "plot", plot) + heat_legend(grid, style) + tag("figcaption", "note", caption);
  if (!style.interactive) return tag("figure", "heat", content);

  Html labels;
  for (const std::string& label : grid.labels) labels += tag("li", Html(label, Html::longest_name));
  content += tag("ol", labels) + Html::data(heat_palette(style)) + Html::data(cells.take_bytes());
  return Html::element("figure",
                       {{"class", "heat live"},
                        {"data-block", std::to_string(cells.block())},
                        {"data-width", std::to_string(cells.width())},
                        {"data-decimals", std::to_string(grid.decimals)},
                        {"data-unit", grid.unit},
                        {"data-row-words", grid.row_words},
                        {"data-column-words", grid.column_words},
                        {"data-low", number_text(style.low)},
                        {"data-high", number_text(style.high)},
                        {"data-logarithmic", style.logarithmic ? "yes" : ""},
                        {"data-by-distance", style.by_distance ? "yes" : ""}},
                       content);
}

}  // namespace ranksight
