#include "probe/tables/tables.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>

#include "probe/journal/launch.hpp"

namespace ranksight::probe {
namespace {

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

std::string right_aligned(const std::string& text, std::size_t width) {
  return std::string(width - std::min(width, text.size()), ' ') + text;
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
    if (!listing.total.empty()) add_row(listing.total_name(), listing.total);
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
  add_row("cost", "", cost_cells(summary));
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
