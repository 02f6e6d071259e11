#include <fmt/format.h>

#include <set>

#include "base/units.hpp"
#include "views/frame_legend.hpp"
#include "views/report_page_parts.hpp"
#include "views/short_names.hpp"

namespace ranksight {
namespace {

std::string cells_png(const Frame& frame, const Legend& legend) {
  Canvas canvas(static_cast<int>(frame.columns), static_cast<int>(frame.rows.count), 0);
  for (std::size_t row = 0; row < frame.rows.count; ++row) {
    for (int x = 0; const std::uint32_t function : frame.cells_of(row))
      canvas.fill(x++, static_cast<int>(row), 1, 1, legend.of(function).colour);
  }
  return canvas.png();
}

// Where not every row has room for a label, those at which a rank begins get one.
std::vector<AxisLabel> row_labels(const Rows& rows, std::size_t row_height, const Trace& trace) {
  constexpr std::size_t label_height = 16;
  const bool has_room = row_height >= label_height;
  std::vector<AxisLabel> labels;
  for (std::size_t row = 0, next_free = 0; row < rows.count; ++row) {
    const Lane& lane = trace.lanes[rows[row].front()];
    const bool begins_rank = row == 0 || lane.rank != trace.lanes[rows[row - 1].front()].rank;
    if (!has_room && (row < next_free || !begins_rank)) continue;
    labels.push_back({share(2 * Int128{row} + 1, 2 * Int128{rows.count}), row_name(rows[row], trace)});
    next_free = row + (label_height + row_height - 1) / row_height;
  }
  return labels;
}

// The picture has a pixel for each cell, and the browser stretches it. Labels and lines are drawn around and over it.
Html timeline_plot(const Frame& frame, const Legend& legend, const Trace& trace) {
  const std::size_t rows = frame.rows.count;
  const std::size_t row_height = std::clamp<std::size_t>(512 / rows, 2, 28);
  Html lines;
  for (std::size_t row = 1; row < rows && row_height >= 12; ++row) {
    const std::string y = std::to_string(row * row_height);
    lines += Html::element("line", {{"x2", "100%"}, {"y1", y}, {"y2", y}}, {});
  }
  const auto columns = static_cast<double>(frame.columns);
  std::vector<AxisLabel> times;
  for (const Tick& tick : time_ticks(frame, 90 / columns)) times.push_back({tick.column / columns, tick.label});
  const Html picture = Html::png(cells_png(frame, legend), "What each rank does over time");
  const Html lanes =
      Html::element("div", {{"class", "lanes"}, {"style", fmt::format("height:{}px", rows * row_height)}},
                    picture + tag("svg", lines));
  const std::vector<AxisLabel> labels = row_labels(frame.rows, row_height, trace);
  const bool are_long = std::ranges::any_of(labels, [](const AxisLabel& label) { return label.text.size() > 9; });
  return tag("div", are_long ? "plot named" : "plot", left_axis(labels) + lanes + bottom_axis(times));
}

std::string rows_remark(const Rows& rows, const Trace& trace) {
  if (rows.count < rows.lanes.size())
    return fmt::format("{} share {}", counted(rows.lanes.size(), "lane"), counted(rows.count, "row"));
  const auto is_main = [&](LaneId lane) {
    return trace.lanes.lanes_at(trace.lanes.position_of(trace.lanes[lane].rank)).front() == lane;
  };
  if (std::ranges::all_of(rows.lanes, is_main)) return "A row is a rank";
  return "A row is a rank's main thread, or a further thread or GPU stream of it";
}

Html timeline_figure(const Frame& frame, const Legend& legend, const Trace& trace) {
  const std::string remark = fmt::format("{}. {}.", frame_caption(frame), rows_remark(frame.rows, trace));
  return tag("p", "note", remark) + tag("figure", timeline_plot(frame, legend, trace));
}

// A function has one colour in all of a page's pictures.
Legend legend_of(const PageExtras& extras, const Trace& trace) {
  Frame all = extras.whole;
  all.cells.insert(all.cells.end(), extras.close_up.cells.begin(), extras.close_up.cells.end());
  for (const auto& [finding, frame] : extras.pictures)
    all.cells.insert(all.cells.end(), frame.cells.begin(), frame.cells.end());
  return {all, trace, 16};
}

Html legend_html(const Legend& legend, const std::set<std::string>& only, const Trace& trace) {
  const std::vector<std::string> names = short_names(trace.functions);
  Html entries;
  std::size_t count = 0;
  for (const LegendEntry& entry : legend.listed()) {
    if (!only.empty() && !only.contains(entry.name)) continue;
    const std::optional<FunctionId> function = trace.functions.find(entry.name);
    entries += swatch({"fill", palette::css_colour(entry.colour)},
                      {function ? names[raw(*function)] : entry.name, Html::longest_name});
    ++count;
  }
  return tag("ul", count > 8 ? "legend long" : "legend", entries);
}

bool is_all_idle(const Frame& frame) {
  return std::ranges::all_of(frame.cells, [](std::uint32_t function) { return function == raw(FunctionId::idle); });
}

}  // namespace

Html picture_html(const Frame& frame, const PageExtras& extras, const Trace& trace) {
  if (is_all_idle(frame)) return {};
  const Legend legend = legend_of(extras, trace);
  std::set<std::string> shown;
  for (const std::uint32_t function : std::set(frame.cells.begin(), frame.cells.end()))
    shown.insert(legend.of(function).name);
  return timeline_figure(frame, legend, trace) + legend_html(legend, shown, trace);
}

Html timeline_part(const PageExtras& extras, const Trace& trace) {
  if (is_all_idle(extras.whole)) return {};
  const Legend legend = legend_of(extras, trace);
  const Html html =
      tag("p", "note",
          "A cell shows the innermost function with the most time in it. Cool colours are work, and warm ones "
          "communication.") +
      legend_html(legend, {}, trace);
  if (is_all_idle(extras.close_up)) return html + timeline_figure(extras.whole, legend, trace);
  return html + tag("h3", "Close-up of the middle of the run") + timeline_figure(extras.close_up, legend, trace) +
         tag("h3", "Overview") + timeline_figure(extras.whole, legend, trace);
}

}  // namespace ranksight
