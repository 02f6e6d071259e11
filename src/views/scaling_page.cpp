#include <fmt/format.h>

#include <cmath>

#include "views/page_parts.hpp"
#include "views/scaling.hpp"
#include "views/words/scaling.hpp"

namespace ranksight {
namespace {

// Both axes are logarithmic.
class SpeedupPlot {
 public:
  struct Point {
    double size = 0;
    double speedup = 0;
  };

  explicit SpeedupPlot(const std::vector<Point>& all) : least_(all.front()), most_(all.front()) {
    for (const auto& [size, speedup] : all) {
      least_ = {std::min(least_.size, size), std::min(least_.speedup, speedup)};
      most_ = {std::max(most_.size, size), std::max(most_.speedup, speedup)};
    }
  }

  double x(double size) const { return between(size, least_.size, most_.size); }
  double y(double speedup) const { return 1 - between(speedup, least_.speedup, most_.speedup); }

  Html line(const Point& from, const Point& to) const {
    return Html::element("line",
                         {{"x1", svg_percent(x(from.size))},
                          {"y1", svg_percent(y(from.speedup))},
                          {"x2", svg_percent(x(to.size))},
                          {"y2", svg_percent(y(to.speedup))}},
                         {});
  }

  Html dot(const Point& point, std::string_view colour) const {
    const std::string hint = fmt::format("{:.1f}x on {}", point.speedup, point.size);
    return Html::element("circle",
                         {{"class", std::string(colour)},
                          {"cx", svg_percent(x(point.size))},
                          {"cy", svg_percent(y(point.speedup))},
                          {"r", "5"}},
                         tag("title", hint));
  }

  std::vector<AxisLabel> speedup_labels() const {
    const int first = static_cast<int>(std::ceil(std::log2(least_.speedup)));
    const int last = std::ilogb(most_.speedup);
    std::vector<AxisLabel> labels;
    for (int power = first; power <= last; power += 1 + (last - first) / 10)
      labels.push_back({y(std::ldexp(1, power)), fmt::format("{:g}x", std::ldexp(1, power))});
    return labels;
  }

 private:
  static double between(double value, double least, double most) {
    constexpr double rim = 0.04;
    return rim + (1 - 2 * rim) * std::log(value / least) / std::log(most / least);
  }

  Point least_;
  Point most_;
};

Html speedup_html(const Scaling& scaling) {
  using Point = SpeedupPlot::Point;
  const auto first = static_cast<double>(scaling.sizes.front().size);
  const auto point_of = [&](std::size_t size, Time span) {
    const auto at = static_cast<double>(size);
    return Point{at, scaling.efficiency_at(at, static_cast<double>(std::max<Time>(span, 1))) * at / first};
  };
  std::vector<Point> points;
  points.reserve(scaling.sizes.size());
  for (const ScalingSize& one : scaling.sizes) points.push_back(point_of(one.size, one.span));
  const std::size_t measured = points.size();
  if (const std::optional<Prediction>& one = scaling.prediction) {
    for (const Time span : {one->span, one->low, one->high}) points.push_back(point_of(one->size, span));
  }
  const double last = std::ranges::max(points, {}, &Point::size).size;
  points.push_back({last, last / first});
  const SpeedupPlot plot(points);

  Html drawing = tag("g", "ideal", plot.line(points.front(), points.back()));
  Html legend = swatch({"class", "work"}, "Measured") + swatch({"class", "rest"}, "Ideal");
  std::vector<AxisLabel> sizes;
  for (std::size_t at = 0; at < measured; ++at) {
    if (at > 0) drawing += plot.line(points[at - 1], points[at]);
    drawing += plot.dot(points[at], "work");
    sizes.push_back({plot.x(points[at].size), count_text(scaling.sizes[at].size)});
  }
  if (scaling.prediction) {
    const Point& predicted = points[measured];
    const Html lead = predicted.size > points[measured - 1].size ? plot.line(points[measured - 1], predicted) : Html();
    drawing += tag("g", "predicted", lead + plot.line(points[measured + 1], points[measured + 2])) +
               plot.dot(predicted, "poor");
    legend += swatch({"class", "poor"}, "Predicted, with its interval");
    sizes.push_back({plot.x(predicted.size), count_text(scaling.prediction->size)});
  }
  return tag("ul", "legend", legend) +
         tag("figure", "plot",
             left_axis(plot.speedup_labels()) + tag("div", "curves", tag("svg", drawing)) + bottom_axis(sizes)) +
         tag("figcaption", "note", heading_of_sizes(scaling) + ". Both axes are logarithmic.");
}

Html opening_html(const Scaling& scaling) {
  Html html = tag("h2", sentence_html(headline_of(scaling))) + tag("p", reach_sentence(scaling));
  Html limits;
  for (const ScalingLimit& limit : main_limits(scaling))
    limits += tag("li", sentence_html(limit_sentence(limit, scaling)));
  if (!scaling.limits.empty()) {
    html += tag("ul", limits) +
            tag("p", tag("b", "What helps: ") + sentence_html(std::string(advice_for(scaling.limits.front()))));
  }
  Html forecast;
  for (const std::string& sentence : forecast_sentences(scaling))
    forecast += forecast.empty() && scaling.prediction ? tag("h2", sentence) : tag("p", sentence);
  return tag("article", "finding", html) + (forecast.empty() ? Html() : tag("article", "finding", forecast)) +
         tag("p", "note", scaling_note(scaling));
}

Html ledgers_by_size_html(const Scaling& scaling) {
  std::vector<LabelledLedger> ledgers;
  for (const ScalingSize& one : scaling.sizes) {
    if (one.ledger.judged() == 0) return {};
    ledgers.push_back({counted(one.size, scaling.unit), {}, duration_text(one.ledger.span_of(one.ledger.judged()))});
    for (const Cause cause : all_causes)
      ledgers.back().widths.at(raw(cause)) = is_set_aside(cause) ? 0 : one.ledger.share_of(cause);
  }
  return ledgers_html(ledgers);
}

Html factors_html(const Scaling& scaling) {
  std::vector<Column> columns = {{heading_of_sizes(scaling), ColumnKind::word},
                                 {"Runs", ColumnKind::number, 1},
                                 {"Span"},
                                 {"Speed-up"},
                                 {"Efficiency"}};
  for (const ScalingFactor& factor : factors_of({}))
    columns.push_back({std::string(factor.heading), ColumnKind::number, 1});
  HtmlTable table(std::move(columns));
  for (const ScalingSize& one : scaling.sizes) {
    std::vector<HtmlCell> cells = {
        amount_cell(one.size, count_text), amount_cell(one.repeats, count_text), amount_cell(one.span, duration_text),
        HtmlCell{fmt::format("{:.2f}x", one.speedup), one.speedup}, percent_cell(one.efficiency)};
    for (const ScalingFactor& factor : factors_of(one))
      cells.push_back(factor.value ? percent_cell(*factor.value) : HtmlCell{});
    table.add(std::move(cells));
  }
  return tag("p", "note",
             "Load balance times communication is the parallel efficiency. Computation tells how little the useful "
             "time of all workers together has grown. Those two give the global efficiency.") +
         table.html(scaling.sizes.size(), "size");
}

}  // namespace

void write_scaling_page(const Scaling& scaling, const std::string& subject, std::span<const Warning> warnings,
                        Output& output) {
  const Html content =
      tag("section", opening_html(scaling) + warnings_html(warnings)) +
      section_html(scaling.is_weak ? "Work done in the same time" : "Speed-up", speedup_html(scaling)) +
      section_html("Where the time goes", ledgers_by_size_html(scaling)) +
      section_html("Efficiency", factors_html(scaling));
  const Html header = tag("header", tag("h1", "ranksight scaling") + tag("p", "note", subject));
  Html::write_document("ranksight scaling", header + tag("main", content), output);
}

}  // namespace ranksight
