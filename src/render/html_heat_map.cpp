#include "render/html_heat_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/integers.hpp"
#include "base/parallel.hpp"
#include "base/unicode.hpp"
#include "render/canvas.hpp"
#include "render/fields.hpp"

namespace ranksight {
namespace {

constexpr std::uint64_t no_amount = std::numeric_limits<std::uint64_t>::max();

std::uint64_t whole_amount(double amount) {
  return amount == HeatMap::nothing ? no_amount : static_cast<std::uint64_t>(std::min(amount, 0x1p63));
}

// As heat_map.js reads them: each cell's amount plus one in `width` bytes, the lowest first, with 0 for nothing.
// Of a block, two more bytes follow: the row and the column of its least amount.
class PackedCells {
 public:
  PackedCells(const HeatMap& map, double greatest)
      : block_((map.labels.size() + most_heat_cells - 1) / most_heat_cells),
        side_((map.labels.size() + block_ - 1) / block_),
        width_((static_cast<std::size_t>(std::bit_width(whole_amount(greatest) + 1)) + 7) / 8),
        stride_(width_ + (block_ > 1 ? 2 : 0)),
        bytes_(side_ * side_ * stride_, '\0') {
    parallel_for(side_, [&](std::size_t row) { pack_row(map, row); });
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
  void pack_row(const HeatMap& map, std::size_t row) {
    const std::size_t size = map.labels.size();
    std::vector<double> cells(size);
    std::vector<double> least(side_, HeatMap::nothing);
    char* const out = &bytes_[row * side_ * stride_];
    for (std::size_t down = 0; down < block_ && row * block_ + down < size; ++down) {
      map.read_row(row * block_ + down, block_ == 1 ? least : cells);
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
      const std::uint64_t stored = whole_amount(least[column]) + 1;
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
Html heat_picture(const PackedCells& cells, const HeatScale& scale, bool by_distance) {
  constexpr std::size_t most_pixels = 128;
  const std::size_t group = (cells.side() + most_pixels - 1) / most_pixels;
  const std::size_t side = (cells.side() + group - 1) / group;
  Canvas canvas(static_cast<int>(side), static_cast<int>(side), palette::blank.light);
  parallel_for(side, [&](std::size_t y) {
    std::vector<std::uint64_t> least(side, no_amount);
    for (std::size_t row = y * group; row < std::min((y + 1) * group, cells.side()); ++row) {
      std::size_t column = by_distance ? row : 0;
      for (std::size_t x = 0, shown = 0; x < side; ++x) {
        for (; shown < std::min((x + 1) * group, cells.side()); ++shown) {
          least[x] = std::min(least[x], cells.at(row, column));
          column = column + 1 == cells.side() ? 0 : column + 1;
        }
      }
    }
    for (std::size_t x = 0; x < side; ++x) {
      if (least[x] == no_amount) continue;
      canvas.fill(static_cast<int>(x), static_cast<int>(y), 1, 1,
                  scale.colour_at(scale.place_of(static_cast<double>(least[x]))));
    }
  });
  return Html::png(canvas.png(), "Heat map");
}

// Without the domain that all hosts share, and cut to their ends if they are still long.
std::vector<std::string> differing_parts(std::vector<std::string> labels) {
  constexpr std::size_t longest = 11;
  const auto domain_of = [](std::string_view label) {
    const std::string_view host = label.substr(0, label.rfind(':'));
    return host.substr(std::min(host.find('.'), host.size()));
  };
  const std::string domain(domain_of(labels.front()));
  const bool is_shared =
      std::ranges::all_of(labels, [&](const std::string& label) { return domain_of(label) == domain; });
  for (std::string& label : labels) {
    if (is_shared && !domain.empty()) label.erase(label.find(domain), domain.size());
    if (label.size() > longest) label = "…" + std::string(last_columns(printable(label), longest - 1));
  }
  return labels;
}

std::vector<AxisLabel> heat_labels(const HeatMap& map, std::size_t most, bool of_distances) {
  const std::size_t size = map.labels.size();
  const std::vector<std::string> names = differing_parts(map.labels);
  std::vector<AxisLabel> labels;
  for (std::size_t at = 0; at < size; at += (size + most - 1) / most) {
    labels.push_back({share(2 * Int128{at} + 1, 2 * Int128{size}), of_distances ? fmt::format("+{}", at) : names[at]});
  }
  return labels;
}

Html heat_legend(const HeatMap& map) {
  Canvas ramp(HeatScale::shade_count, 1, palette::blank.light);
  for (int x = 0; const Rgb colour : map.scale().shades()) ramp.fill(x++, 0, 1, 1, colour);
  std::vector<AxisLabel> labels;
  for (const std::string& text : map.legend()) labels.push_back({HeatMap::legend_places.at(labels.size()), text});
  return tag("div", "scale", Html::png(ramp.png(), "Colour scale") + bottom_axis(labels));
}

// Red, green and blue of each shade, and last of nothing.
std::string heat_palette(const HeatScale& scale) {
  std::vector<Rgb> colours = scale.shades();
  colours.push_back(palette::blank.light);
  std::string bytes;
  for (const Rgb colour : colours)
    bytes += {static_cast<char>(colour >> 16U), static_cast<char>(colour >> 8U), static_cast<char>(colour)};
  return bytes;
}

}  // namespace

Html html_heat_map(const HeatMap& map, const HeatFigure& figure) {
  if (map.labels.empty()) return {};
  const HeatScale scale = map.scale();
  PackedCells cells(map, figure.greatest);
  const bool short_labels = std::ranges::all_of(map.labels, [](const std::string& label) { return label.size() < 4; });
  const Html plot = left_axis(heat_labels(map, 16, false)) +
                    tag("div", "cells", heat_picture(cells, scale, figure.by_distance)) +
                    bottom_axis(heat_labels(map, short_labels ? 16 : 4, figure.by_distance));
  std::string caption =
      fmt::format("{} The scale is {}; grey is nothing.", figure.caption, scale.logarithmic ? "logarithmic" : "linear");
  if (cells.block() > 1) caption += fmt::format(" A cell shows the least of {0} by {0} pairs.", cells.block());
  Html content = tag("div", "plot", plot) + heat_legend(map) + tag("figcaption", "note", caption);
  if (!figure.interactive) return tag("figure", "heat", content);

  Html labels;
  const std::vector<std::string> names = differing_parts(map.labels);
  for (std::size_t at = 0; const std::string& label : map.labels) {
    const std::string& name = names[at++];
    labels += Html::element("li", {{"title", name == label ? "" : name}}, Html(label, Html::longest_name));
  }
  content += tag("ol", labels) + Html::data(heat_palette(scale)) + Html::data(cells.take_bytes());
  return Html::element("figure",
                       {{"class", "heat live"},
                        {"data-block", std::to_string(cells.block())},
                        {"data-width", std::to_string(cells.width())},
                        {"data-decimals", std::to_string(figure.decimals)},
                        {"data-unit", figure.unit},
                        {"data-row-words", figure.row_words},
                        {"data-column-words", figure.column_words},
                        {"data-low", number_text(scale.low)},
                        {"data-high", number_text(scale.high)},
                        {"data-logarithmic", scale.logarithmic ? "yes" : ""},
                        {"data-by-distance", figure.by_distance ? "yes" : ""}},
                       content);
}

}  // namespace ranksight
