#include "render/histogram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "render/canvas.hpp"
#include "render/font.hpp"

namespace ranksight {
namespace {

double bar_height(std::uint64_t count, const Histogram& histogram) {
  const std::uint64_t most = std::max<std::uint64_t>(1, std::ranges::max(histogram.counts));
  return std::log1p(static_cast<double>(count)) / std::log1p(static_cast<double>(most));
}

// From the top.
std::vector<AxisLabel> count_labels(const Histogram& histogram) {
  std::vector<AxisLabel> labels;
  for (std::uint64_t count = 1; count <= std::ranges::max(histogram.counts); count *= 10)
    labels.push_back({1 - bar_height(count, histogram), count_text(count)});
  return labels;
}

std::vector<AxisLabel> value_labels(const Histogram& histogram) {
  std::vector<AxisLabel> labels;
  for (const double place : {0.0, 0.25, 0.5, 0.75, 1.0})
    labels.push_back({place, histogram.value_text(place * histogram.high)});
  if (histogram.is_open_ended) labels.back().text += "+";
  return labels;
}

}  // namespace

Html html_histogram(const Histogram& histogram) {
  const double width = share(1, histogram.counts.size());
  Html bars;
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    if (histogram.counts[bin] == 0) continue;
    const double left = width * static_cast<double>(bin);
    const double height = bar_height(histogram.counts[bin], histogram);
    const std::string title = fmt::format("{} to {}: {}", histogram.value_text(left * histogram.high),
                                          histogram.is_open_ended && bin + 1 == histogram.counts.size()
                                              ? "any more"
                                              : histogram.value_text((left + width) * histogram.high),
                                          count_text(histogram.counts[bin]));
    bars += Html::element("rect",
                          {{"class", "work"},
                           {"x", svg_percent(left)},
                           {"width", svg_percent(0.9 * width)},
                           {"y", svg_percent(1 - height)},
                           {"height", svg_percent(height)}},
                          tag("title", title));
  }
  const Html plot =
      left_axis(count_labels(histogram)) + tag("svg", "bins", bars) + bottom_axis(value_labels(histogram));
  return tag("figure", "histogram", tag("div", "plot", plot) + tag("figcaption", "note", histogram.title));
}

std::string histogram_png(const Histogram& histogram) {
  constexpr int left = 76;
  constexpr int top = 28;
  constexpr int bin_width = 6;
  constexpr int height = 150;
  constexpr Rgb ink = 0x1B222B;
  const int width = bin_width * static_cast<int>(histogram.counts.size());
  const auto scaled = [](double fraction, int whole) { return static_cast<int>(std::lround(fraction * whole)); };
  const auto text_width = [](const std::string& text) { return glyph_width * static_cast<int>(text.size()); };
  Canvas canvas(left + width + 40, top + height + 24, 0xFFFFFF);
  canvas.text(left, 8, histogram.title, 1, ink);
  for (const auto& [at, text] : count_labels(histogram)) {
    canvas.fill(left, top + scaled(at, height), width, 1, 0xDDE2E8);
    canvas.text(left - 6 - text_width(text), top + scaled(at, height) - glyph_height / 2, text, 1, ink);
  }
  for (int x = left; const std::uint64_t count : histogram.counts) {
    const int bar = scaled(bar_height(count, histogram), height);
    canvas.fill(x, top + height - bar, bin_width - 1, bar, 0x2B7BC4);
    x += bin_width;
  }
  canvas.fill(left, top + height, width, 1, ink);
  for (const auto& [at, text] : value_labels(histogram)) {
    canvas.fill(left + scaled(at, width), top + height, 1, 5, ink);
    canvas.text(left + scaled(at, width) - text_width(text) / 2, top + height + 9, text, 1, ink);
  }
  return canvas.png();
}

}  // namespace ranksight
