#include "probe/tables/timers_page.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <ctime>

#include "probe/page/markup.hpp"
#include "probe/tables/tables.hpp"

namespace ranksight::probe {
namespace {

using markup::element;

constexpr const char* tree_start = "<section id=\"tree\"><h2>Call tree</h2><pre>\n";
constexpr const char* tree_end = "</pre></section>\n";

std::string up_to_sections(const std::string& under_title) {
  return markup::page_start("Timers") + element("header", {}, element("h1", {}, "Timers") + under_title) +
         markup::start_tag("main", {{"class", "wide"}});
}

std::string after_sections() { return "</main>\n" + markup::page_end(); }

std::string section_link(const std::string& id, const std::string& title) {
  return element("a", {{"href", "#" + id}}, title.substr(0, title.find(':')));
}

markup::Row row_of_figures(const std::string& name, const Cells& figures) {
  markup::Row row = {{name}};
  for (const std::string& figure : figures) row.push_back({figure, figure});
  return row;
}

std::string listing_section(const Listing& listing, const TableStyle& style) {
  std::vector<markup::Column> columns = {{"Routine", "routine"}};
  for (const std::string& heading : listing.headings) columns.push_back({heading});
  std::vector<markup::Row> rows;
  rows.reserve(listing.rows.size());
  for (const auto& [name, cells] : listing.rows) rows.push_back(row_of_figures(html_routine(name, style), cells));
  const markup::Row total = listing.total.empty() ? markup::Row{} : row_of_figures("The whole run", listing.total);
  return element("section", {{"id", listing.id}},
                 element("h2", {}, listing.title) + markup::table(columns, rows, total));
}

std::string tree_of_paths(const Summary& summary, const TableStyle& style) {
  constexpr std::size_t most_paths = 2000;
  std::string lines = "    Mean s  Calls per rank\n";
  for (std::size_t count = 0; const auto& [path, figures] : summary.paths) {
    if (count++ == most_paths) return lines + "The further paths are left out.\n";
    std::array<char, 64> numbers{};
    std::snprintf(numbers.data(), numbers.size(), "%10.4f %15.1f", figures.wall / summary.ranks,
                  figures.calls / summary.ranks);
    lines.append(numbers.data()).append(2 * static_cast<std::size_t>(std::ranges::count(path, path_separator)), ' ');
    lines.append(html_routine(path.substr(path.rfind(path_separator) + 1), style)).append("\n");
  }
  return lines;
}

std::string program_and_date() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 40> date{};
  std::strftime(date.data(), date.size(), "%Y-%m-%d %H:%M UTC", ::gmtime_r(&now, &parts));
  return element("p", {{"class", "note"}}, html_text(program_invocation_short_name) + ", " + date.data());
}

}  // namespace

std::string timers_page(const Summary& summary, const TableStyle& style, const std::optional<std::string>& tree) {
  std::string remarks = program_and_date();
  for (const std::string& remark : remarks_on(summary)) remarks += element("p", {}, html_text(remark));
  std::string links = section_link("tree", "Call tree");
  std::string sections = tree_start + (tree ? *tree : tree_of_paths(summary, style)) + tree_end;
  for (const Listing& listing : listings_of(summary, style)) {
    links += section_link(listing.id, listing.title);
    sections += listing_section(listing, style);
  }
  return up_to_sections(remarks + element("nav", {}, links)) + sections + after_sections();
}

std::string tree_page_start() { return up_to_sections("") + tree_start; }

std::string tree_page_end() { return tree_end + after_sections(); }

std::string html_text(std::string_view text) { return markup::escaped(plain_text(text)); }

std::string html_routine(std::string_view name, const TableStyle& style) {
  if (style.documentation_url.empty()) return html_text(name);
  std::string link = html_text(style.documentation_url) + "/";
  for (const char letter : name) {
    const auto c = static_cast<unsigned char>(letter);
    constexpr std::string_view hex = "0123456789ABCDEF";
    const bool is_plain = c < 0x80 && (std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.');
    link += is_plain ? std::string(1, static_cast<char>(c)) : std::string{'%', hex[c / 16], hex[c % 16]};
  }
  return element("a", {{"href", link + ".html"}}, html_text(name));
}

}  // namespace ranksight::probe
