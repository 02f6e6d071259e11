#include "views/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/unicode.hpp"
#include "base/units.hpp"
#include "render/colours.hpp"
#include "views/frame_legend.hpp"

namespace ranksight {
namespace {

// In colour, a run of one function has its letter only at its start.
std::string row_text(const Frame& frame, std::size_t row, const Legend& legend, bool colour) {
  const LegendEntry marked{"", palette::mark.light, '!'};
  std::string text;
  const LegendEntry* before = nullptr;
  for (std::size_t column = 0; column < frame.columns; ++column) {
    const LegendEntry* entry = frame.is_marked(row, column) ? &marked : &legend.of(frame.cells_of(row)[column]);
    const bool idle = entry == &legend.of(0);
    if (colour && entry != before) text += idle ? "\x1b[0m" : letters_on(entry->colour);
    text += !colour || idle || entry != before || entry == &marked ? entry->letter : ' ';
    before = entry;
  }
  return colour ? text + "\x1b[0m" : text;
}

std::string axis_text(const Frame& frame) {
  std::string axis;
  for (const Tick& tick : time_ticks(frame, 1)) {
    const auto column = static_cast<std::size_t>(tick.column);
    if (column + tick.label.size() >= frame.columns) break;
    axis.resize(column, ' ');
    axis += "|" + tick.label;
  }
  return axis;
}

void print_legend(const Frame& frame, const Legend& legend, const std::string& mark, Page& page) {
  std::vector<LegendEntry> entries = legend.listed();
  const auto marked = static_cast<std::size_t>(std::ranges::count(frame.marks, 1));
  if (!mark.empty()) {
    entries.push_back(
        {fmt::format("{} is on the stack in {}", mark, counted(marked, "cell")), palette::mark.light, '!', marked});
  }
  page.heading("Legend", "with the share of the cells");
  for (const LegendEntry& entry : entries) {
    std::string swatch = fmt::format(" {} ", entry.letter);
    if (page.terminal().colour && entry.letter != '.')
      swatch = fmt::format("{}{}\x1b[0m", letters_on(entry.colour), swatch);
    page.raw_line(fmt::format("{} {:>6}  {}", swatch, share_text(entry, frame),
                              page.elided(printable(entry.name), page.terminal().width - 12)));
  }
}

void print_frame(const Frame& frame, const Trace& trace, const std::string& mark, const Top& top, Page& page) {
  page.heading("Timeline", frame_caption(frame));
  if (frame.rows.count == 0) {
    page.paragraph("There are no lanes here.");
    return;
  }
  const Legend legend(frame, trace, top.in_text(12));
  std::vector<std::string> labels = {"rank"};
  for (std::size_t row = 0; row < frame.rows.count; ++row) labels.push_back(row_label(frame.rows[row], trace));
  const std::size_t width = std::ranges::max(labels, {}, &std::string::size).size();
  page.raw_line(page.inked(fmt::format("{:>{}} {}", labels.front(), width, axis_text(frame)), Ink::faint));
  for (std::size_t row = 0; row < frame.rows.count; ++row) {
    page.raw_line(
        fmt::format("{:>{}} {}", labels[row + 1], width, row_text(frame, row, legend, page.terminal().colour)));
  }
  if (frame.rows.count < frame.rows.lanes.size()) {
    page.note(fmt::format("Each row sums up its share of {}; --height and --ranks show more.",
                          counted(frame.rows.lanes.size(), "lane")));
  }
  print_legend(frame, legend, mark, page);
}

void describe_lanes(Fields& fields, const Frame& frame, std::size_t row) {
  const bool blank = row >= frame.rows.count;
  fields.field("first_lane", blank ? 0 : raw(frame.rows[row].front()));
  fields.field("last_lane", blank ? 0 : raw(frame.rows[row].back()));
}

void write_frame(const Frame& frame, const Trace& trace, JsonWriter& json) {
  std::vector<std::int32_t> name_of_function(trace.functions.size(), -1);
  for (const std::uint32_t function : frame.cells) name_of_function[function] = 0;
  name_of_function[0] = -1;
  std::vector<std::string> names;
  for (std::uint32_t function = 1; function < name_of_function.size(); ++function) {
    if (name_of_function[function] < 0) continue;
    name_of_function[function] = static_cast<std::int32_t>(names.size());
    names.push_back(trace.functions[FunctionId{function}].name);
  }
  json.field("from_ns", frame.from);
  json.field("cell_ns", frame.cell);
  json.field("names", names);
  json.table("rows", {frame.rows.count, [&](Fields& fields, std::size_t row) {
                        std::vector<std::int32_t> cells;
                        std::vector<std::int32_t> marked;
                        for (const std::uint32_t function : frame.cells_of(row)) {
                          if (frame.is_marked(row, cells.size()))
                            marked.push_back(static_cast<std::int32_t>(cells.size()));
                          cells.push_back(name_of_function[function]);
                        }
                        describe_lanes(fields, frame, row);
                        fields.field("cells", cells);
                        fields.field("marked", marked);
                      }});
}

// A line for each cell.
Table cell_table(const Frame& frame, const Trace& trace) {
  return {frame.cells.size(), [&](Fields& fields, std::size_t cell) {
            const bool blank = cell >= frame.cells.size();
            const FunctionId function{blank ? 0 : frame.cells[cell]};
            describe_lanes(fields, frame, cell / frame.columns);
            fields.field("from_ns", frame.from + static_cast<Time>(cell % frame.columns) * frame.cell);
            fields.field("cell_ns", frame.cell);
            fields.field("name", known_if(function != FunctionId::idle, trace.functions[function].name));
            fields.field("marked", !blank && frame.is_marked(cell / frame.columns, cell % frame.columns));
          }};
}

}  // namespace

std::size_t frame_label_width(const Trace& trace) {
  const std::span<const Rank> ranks = trace.lanes.ranks();
  const std::size_t rank_digits = std::to_string(ranks.empty() ? 0 : ranks.back()).size();
  return std::max<std::size_t>(4, rank_digits + 1 + std::max(rank_digits, std::to_string(trace.lanes.size()).size())) +
         1;
}

Answer frame_answer(const Frame& frame, const Trace& trace, const std::string& mark, const Top& top) {
  return {[&](Page& page) { print_frame(frame, trace, mark, top, page); },
          [&](JsonWriter& json) { write_frame(frame, trace, json); }, cell_table(frame, trace)};
}

}  // namespace ranksight
