#include <fmt/format.h>

#include "base/units.hpp"
#include "views/frame_legend.hpp"
#include "views/report_page_parts.hpp"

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
    const std::string label = row_label(rows[row], trace);
    labels.push_back(
        {share(2 * Int128{row} + 1, 2 * Int128{rows.count}), lane.kind == LaneKind::gpu ? "GPU " + label : label});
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
  return tag("div", "plot", left_axis(row_labels(frame.rows, row_height, trace)) + lanes + bottom_axis(times));
}

std::string rows_remark(const Rows& rows, const Trace& trace) {
  if (rows.count < rows.lanes.size())
    return fmt::format("{} share {}", counted(rows.lanes.size(), "lane"), counted(rows.count, "row"));
  const auto is_main = [&](LaneId lane) {
    return trace.lanes.lanes_at(trace.lanes.position_of(trace.lanes[lane].rank)).front() == lane;
  };
  if (std::ranges::all_of(rows.lanes, is_main)) return "A row is a rank";
  return "A row is a rank or, as in 0.1, a further thread or GPU stream of it";
}

Html timeline_figure(const Frame& frame, const Legend& legend, const Trace& trace) {
  const std::string remark = fmt::format("{}. {}.", frame_caption(frame), rows_remark(frame.rows, trace));
  return tag("p", "note", remark) + tag("figure", timeline_plot(frame, legend, trace));
}

const char* close_up_title(const PageFrames& frames) {
  if (!frames.shown_finding) return "Close-up of the middle of the run";
  return frames.shown_finding == 0 ? "Close-up of the first finding" : "Close-up of a finding";
}

bool is_all_idle(const Frame& frame) {
  return std::ranges::all_of(frame.cells, [](std::uint32_t function) { return function == raw(FunctionId::idle); });
}

}  // namespace

Html timeline_part(const PageFrames& frames, const Trace& trace) {
  if (is_all_idle(frames.whole)) return {};
  Frame both = frames.whole;  // so that a function has one colour
  both.cells.insert(both.cells.end(), frames.close_up.cells.begin(), frames.close_up.cells.end());
  const Legend legend(both, trace, 16);
  Html entries;
  for (const LegendEntry& entry : legend.listed())
    entries += swatch({"fill", palette::css_colour(entry.colour)}, {entry.name, Html::longest_name});
  Html html = tag("p", "note",
                  "A cell shows the innermost function with the most time in it. Cool colours are work, and warm ones "
                  "communication.") +
              tag("ul", legend.listed().size() > 8 ? "legend long" : "legend", entries);
  if (is_all_idle(frames.close_up)) return html + timeline_figure(frames.whole, legend, trace);
  return html + tag("h3", close_up_title(frames)) + timeline_figure(frames.close_up, legend, trace) +
         tag("h3", "Overview") + timeline_figure(frames.whole, legend, trace);
}

}  // namespace ranksight
