#include "views/workloads.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "base/units.hpp"
#include "render/text_table.hpp"

namespace ranksight {
namespace {

// As Java prints a double: plain from 0.001 up to 10^7, else as 2.739E-5, and always with a point.
std::string java_text(double number) {
  const bool plain = number == 0 || (std::abs(number) >= 1e-3 && std::abs(number) < 1e7);
  std::array<char, 40> buffer{};
  const auto form = plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::vector<std::string_view> parts =
      split({buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number, form).ptr}, 'e');
  const std::string digits = fmt::format("{}{}", parts.front(), contains(parts.front(), ".") ? "" : ".0");
  return parts.size() == 1 ? digits : fmt::format("{}E{}", digits, std::stoi(std::string(parts.back())));
}

std::string box_text(double begin, double end) {
  return fmt::format("TimeBBox({},{})", java_text(begin), java_text(end));
}

void print_listing(const TimeTree& tree, const std::vector<Workload>& workloads, Page& page) {
  page.raw_line(fmt::format("# TimeWindow = {} @ dmax = {}", box_text(tree.begin, tree.end), tree.depth));
  for (std::size_t at = 0; const char* heading : {"Foreward", "Backward", "Alternate Zoom"}) {
    page.raw_line(fmt::format("****  {}  ****", heading));
    for (const SecondsWindow& window : workloads.at(at++).windows) page.raw_line(box_text(window.begin, window.end));
  }
}

void print_latencies(const std::vector<Latencies>& workloads, const Frame& frame, Page& page) {
  if (workloads.empty()) {
    page.paragraph("The input has no events, so there is nothing to draw.");
    return;
  }
  page.heading("Time per frame", counted(frame.rows.count, "row") + " each");
  TextTable table({{"Workload", ColumnKind::name}, {"Windows"}, {"Median"}, {"99th percentile"}, {"Max"}});
  for (const Latencies& one : workloads) {
    table.add(
        {one.name, count_text(one.windows), duration_text(one.median), duration_text(one.p99), duration_text(one.max)});
  }
  table.print(page);
}

}  // namespace

Answer windows_answer(const std::optional<TimeTree>& tree, const std::vector<Workload>& workloads,
                      const std::vector<std::string>& files) {
  const auto text = [&](Page& page) {
    if (tree) {
      print_listing(*tree, workloads, page);
    } else {
      page.paragraph("The input contains no drawables, so no windows were written.");
    }
  };
  const Table table{workloads.size(), [&](Fields& fields, std::size_t row) {
                      const bool blank = row == workloads.size();
                      fields.field("name", blank ? Value() : workloads[row].name);
                      fields.field("windows", blank ? Value() : workloads[row].windows.size());
                      fields.field("file", blank ? Value() : files[row]);
                    }};
  return {text, [table](JsonWriter& json) { json.table("workloads", table); }, table};
}

Answer replay_answer(const std::vector<Latencies>& workloads, const Frame& last_frame) {
  const Table table = table_of(workloads, Top::all, [](Fields& fields, const Latencies& one) {
    fields.field("name", one.name);
    fields.field("windows", one.windows);
    fields.field("median_ns", one.median);
    fields.field("p99_ns", one.p99);
    fields.field("max_ns", one.max);
  });
  return {[&](Page& page) { print_latencies(workloads, last_frame, page); },
          [table](JsonWriter& json) { json.table("workloads", table); }, table};
}

}  // namespace ranksight
