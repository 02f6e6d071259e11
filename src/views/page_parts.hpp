// What the written pages share.
#pragma once

#include <algorithm>
#include <span>

#include "base/diagnostics.hpp"
#include "base/units.hpp"
#include "engine/report.hpp"
#include "render/html_table.hpp"

namespace ranksight {

// What stands between backticks is set as code, unless a name's own backticks make that doubtful.
Html sentence_html(const std::string& sentence);

Html left_out_note(std::size_t shown, std::size_t total, std::string_view noun);
Html warnings_html(std::span<const Warning> warnings);
Html section_html(const std::string& title, const Html& content);  // empty if the content is

// A name that is too long shows whole where it is pointed at.
HtmlCell function_cell(const std::string& name, const std::string& short_name);

Html filter_html(const Filter& filter);

struct LabelledLedger {
  std::string label;
  std::array<double, cause_count> widths{};  // by cause, as parts of the page's width
  std::string total;
};

// A bar for each, in the same colours.
Html ledgers_html(std::span<const LabelledLedger> ledgers);

// In bytes. A list of hosts gets pasted into commands, so it must be whole.
constexpr std::size_t longest_list = 40'000;

// Of any table but the functions'.
constexpr std::size_t most_page_rows = 64;

template <class Rows>
auto first_rows(const Rows& rows, std::size_t most = most_page_rows) {
  return std::span(rows).first(std::min(most, rows.size()));
}

inline HtmlCell time_cell_unless_zero(Int128 time) { return time == 0 ? HtmlCell{} : amount_cell(time, duration_text); }

inline HtmlCell rank_cell(Rank rank) { return rank == no_rank ? HtmlCell{} : HtmlCell{std::to_string(rank), rank}; }

}  // namespace ranksight
