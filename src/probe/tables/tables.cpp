#include "probe/tables/tables.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <fstream>

#include "probe/journal/launch.hpp"

namespace ranksight::probe {
namespace {

using Cells = std::vector<std::string>;

struct TableRow {
  std::string name;
  Cells cells;
};

struct Listing {
  std::string id;
  std::string title;
  Cells headings;
  std::vector<TableRow> rows{};
  Cells total{};
};

// Whatever the program's locale is.
std::string decimal(double number, int decimals) {
  std::array<char, 400> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed, decimals).ptr};
}

std::string seconds_text(double seconds) { return decimal(seconds, 6); }
double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

template <class Key>
std::vector<const std::pair<const std::string, RoutineFigures>*> by_falling(const Summary& summary, Key key) {
  std::vector<const std::pair<const std::string, RoutineFigures>*> order;
  order.reserve(summary.routines.size());
  for (const auto& entry : summary.routines) order.push_back(&entry);
  std::ranges::stable_sort(order, std::greater(), [&](const auto* entry) { return key(entry->second); });
  return order;
}

Listing time_listing(const Summary& summary, std::string id, std::string title, Times RoutineFigures::* which) {
  Listing listing{std::move(id),
                  std::move(title),
                  {"Calls per rank", "Mean s", "%", "Min s", "on rank", "Max s", "on rank", "CPU s", "CPU %",
                   "Min CPU s", "on rank", "Max CPU s", "on rank", "Speed-up"}};
  const double longest = summary.run.wall.max;
  for (const auto* entry : by_falling(summary, [&](const RoutineFigures& one) { return (one.*which).wall.sum; })) {
    const auto& [wall, cpu] = entry->second.*which;
    const double mean = wall.sum / summary.ranks;
    listing.rows.push_back(
        {entry->first,
         {decimal(entry->second.calls / summary.ranks, 1), seconds_text(mean), decimal(100 * ratio(mean, longest), 1),
          seconds_text(wall.min), std::to_string(wall.min_rank), seconds_text(wall.max), std::to_string(wall.max_rank),
          seconds_text(cpu.sum), decimal(100 * ratio(cpu.sum, summary.run.cpu.sum), 1), seconds_text(cpu.min),
          std::to_string(cpu.min_rank), seconds_text(cpu.max), std::to_string(cpu.max_rank),
          decimal(ratio(cpu.sum, mean), 2)}});
  }
  listing.total.resize(listing.headings.size());
  listing.total[1] = seconds_text(longest);
  listing.total[7] = seconds_text(summary.run.cpu.sum);
  listing.total.back() = decimal(ratio(summary.run.cpu.sum, longest), 2);
  return listing;
}

std::vector<Listing> listings_of(const Summary& summary, const TableStyle& style) {
  std::vector<Listing> all = {
      time_listing(summary, "local", "Local time: while the routine is innermost", &RoutineFigures::local),
      time_listing(summary, "overall", "Overall time: with all that it calls", &RoutineFigures::overall)};
  if (!style.has_memory) return all;
  Listing& memory =
      all.emplace_back(Listing{"memory", "Peak heap", {"Most on a rank, KiB", "Sum over ranks, KiB", "Mean, KiB"}});
  for (const auto* entry : by_falling(summary, [](const RoutineFigures& one) { return one.heap.max; })) {
    const RankSpread& heap = entry->second.heap;
    memory.rows.push_back({entry->first,
                           {decimal(heap.max, 0), decimal(heap.sum, 0),
                            std::to_string(static_cast<long long>(heap.sum) / summary.ranks)}});
  }
  return all;
}

std::vector<std::string> remarks_on(const Summary& summary) {
  std::vector<std::string> remarks = {std::to_string(summary.ranks) + (summary.ranks == 1 ? " rank" : " ranks") +
                                      ". Timing itself took " + seconds_text(summary.cost.sum / summary.ranks) +
                                      " s a rank, and at most " + seconds_text(summary.cost.max) +
                                      " s. That is not included in the times below."};
  for (const auto& [text, count] : summary.repairs)
    remarks.push_back("Warning: " + text + (count > 1 ? " (" + std::to_string(count) + " times)." : "."));
  return remarks;
}

std::string total_name(const Listing& listing) { return "Total of " + std::to_string(listing.rows.size()); }

std::string html_row(const std::string& first, const Cells& cells, const std::string& tag) {
  std::string html = "<tr><" + tag + ">" + first + "</" + tag + ">";
  for (const std::string& cell : cells) html.append("<" + tag + ">").append(cell).append("</" + tag + ">");
  return html + "</tr>\n";
}

// A spreadsheet would run text that starts like a formula.
std::string csv_text(const std::string& text) {
  std::string quoted = text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char c : plain_text(text)) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + "\"";
}

std::string csv_row(const std::string& table, const std::string& name, const Cells& cells, std::size_t width) {
  std::string line = csv_text(table) + "," + csv_text(name);
  for (const std::string& cell : cells) line += "," + right_aligned(cell, width);
  return line + "\n";
}

}  // namespace

std::string plain_text(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(plain, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return plain;
}

std::string html_text(std::string_view text) {
  std::string html;
  for (const char c : plain_text(text))
    html += c == '<' || c == '>' || c == '&' || c == '"' ? "&#" + std::to_string(c) + ";" : std::string(1, c);
  return html;
}

std::string html_routine(std::string_view name, const TableStyle& style) {
  if (style.documentation_url.empty()) return html_text(name);
  std::string link = "<a href=\"" + html_text(style.documentation_url) + "/";
  for (const char letter : name) {
    const auto c = static_cast<unsigned char>(letter);
    constexpr std::string_view hex = "0123456789ABCDEF";
    const bool is_plain = c < 0x80 && (std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.');
    link += is_plain ? std::string(1, static_cast<char>(c)) : std::string{'%', hex[c / 16], hex[c % 16]};
  }
  return link + ".html\">" + html_text(name) + "</a>";
}

std::string right_aligned(const std::string& text, std::size_t width) {
  return std::string(width - std::min(width, text.size()), ' ') + text;
}

std::string html_start(const TableStyle& style, bool has_tree) {
  std::string html = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Timers</title><style>
body { margin: 24px; font: 15px/1.5 system-ui, sans-serif; color-scheme: light dark }
nav a { margin-right: 18px } pre { max-height: 60vh; overflow: auto }
table { border-spacing: 0; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 3px 10px; border-bottom: 1px solid #8884; text-align: right }
tr > :first-child { text-align: left; overflow-wrap: anywhere; min-width: 12em } th { background: #8882 }
</style></head><body><h1>Timers</h1>
<nav>)";
  if (has_tree) html += R"(<a href="#tree">Call tree</a>)";
  html += R"(<a href="#local">Local time</a><a href="#overall">Overall time</a>)";
  if (style.has_memory) html += R"(<a href="#memory">Peak heap</a>)";
  return html + (has_tree ? "</nav>\n<h2 id=\"tree\">Call tree</h2><pre>\n" : "</nav>\n");
}

std::string html_tables(const Summary& summary, const TableStyle& style, bool has_tree) {
  std::string html = has_tree ? "</pre>\n" : "";
  for (const std::string& remark : remarks_on(summary)) html += "<p>" + html_text(remark) + "</p>\n";
  for (const Listing& listing : listings_of(summary, style)) {
    html += "<h2 id=\"" + listing.id + "\">" + listing.title + "</h2>\n<table>\n" +
            html_row("Routine", listing.headings, "th");
    for (const auto& [name, cells] : listing.rows) html += html_row(html_routine(name, style), cells, "td");
    if (!listing.total.empty()) html += html_row(total_name(listing), listing.total, "th");
    html += "</table>\n";
  }
  return html + "</body></html>\n";
}

std::string text_tables(const Summary& summary, const TableStyle& style) {
  std::string text = "\n";
  for (const std::string& remark : remarks_on(summary)) text += plain_text(remark) + "\n";
  for (const Listing& listing : listings_of(summary, style)) {
    const auto add_row = [&](const std::string& name, const Cells& cells) {
      for (std::size_t at = 0; at < cells.size(); ++at)
        text += right_aligned(cells[at], std::max<std::size_t>(listing.headings[at].size(), 11)) + " ";
      text += " " + plain_text(name) + "\n";
    };
    text += "\n" + listing.title + "\n";
    add_row("Routine", listing.headings);
    for (const auto& [name, cells] : listing.rows) add_row(name, cells);
    if (!listing.total.empty()) add_row(total_name(listing), listing.total);
  }
  return text;
}

std::string csv_tables(const Summary& summary, const TableStyle& style) {
  constexpr std::size_t time_columns = 14;
  constexpr std::size_t all_columns = time_columns + 3;
  std::string csv =
      "table,name,calls,mean_s,percent,min_s,min_rank,max_s,max_rank,cpu_s,cpu_percent,min_cpu_s,min_cpu_rank,"
      "max_cpu_s,max_cpu_rank,speed_up,max_heap_kib,sum_heap_kib,mean_heap_kib\n";
  const auto add_row = [&](const std::string& table, const std::string& name, Cells cells) {
    if (table == "memory") cells.insert(cells.begin(), time_columns, "");
    cells.resize(all_columns);
    csv += csv_row(table, name, cells, 0);
  };
  const std::vector<Listing> listings = listings_of(summary, style);
  for (const Listing& listing : listings) {
    for (const auto& [name, cells] : listing.rows) add_row(listing.id, name, cells);
  }
  add_row("total", "", listings.front().total);
  const RankSpread& cost = summary.cost;
  add_row("cost", "",
          {"", seconds_text(cost.sum / summary.ranks),
           decimal(100 * ratio(cost.sum / summary.ranks, summary.run.wall.max), 1), seconds_text(cost.min),
           std::to_string(cost.min_rank), seconds_text(cost.max), std::to_string(cost.max_rank)});
  return csv;
}

std::string wrfda_csv_tables(const Summary& summary, const TableStyle& style) {
  std::string csv;
  for (const Listing& listing : listings_of(summary, style)) {
    const bool is_memory = listing.id == "memory";
    for (const auto& [name, cells] : listing.rows) csv += csv_row(listing.id, name, cells, is_memory ? 15 : 10);
    csv += is_memory ? "\n" : "  \n";
  }
  return csv;
}

void save_file(const std::string& path, const std::string& text) {
  const std::string partial = path + ".partial";
  std::ofstream file(partial);
  file << text;
  file.close();
  if (file && std::rename(partial.c_str(), path.c_str()) == 0) return;
  tell_user("cannot write " + path + ": " + std::strerror(errno) + ". The job goes on.");
  std::remove(partial.c_str());
}

}  // namespace ranksight::probe
