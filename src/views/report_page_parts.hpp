// The sections of the report's page. Each is empty if the run has nothing for it.
#pragma once

#include <algorithm>
#include <span>

#include "base/units.hpp"
#include "render/html_table.hpp"
#include "views/report_page.hpp"

namespace ranksight {

Html verdict_part(const Report& report, std::span<const Warning> warnings);
Html efficiency_part(const Verdict& verdict);
Html waits_part(const Verdict& verdict);
Html critical_path_part(const Report& report);
Html gpu_part(const Verdict& verdict);

Html timeline_part(const PageFrames& frames, const Trace& trace);
Html functions_part(const Profile& profile, const Trace& trace);
Html sites_part(const Sites& sites, const Trace& trace);
Html traffic_part(const Traffic& traffic);

Html bandwidth_part(const FabricSummary& fabric, const FabricLook& look);
Html hosts_part(const FabricSummary& fabric);
Html fabric_run_part(const FabricSummary& fabric, const FabricLook& look);

// Of any table but the functions'.
constexpr std::size_t most_page_rows = 64;

template <class Rows>
auto first_rows(const Rows& rows, std::size_t most = most_page_rows) {
  return std::span(rows).first(std::min(most, rows.size()));
}

inline HtmlCell time_cell_unless_zero(Int128 time) { return time == 0 ? HtmlCell{} : amount_cell(time, duration_text); }

inline HtmlCell rank_cell(Rank rank) { return rank == no_rank ? HtmlCell{} : HtmlCell{std::to_string(rank), rank}; }

}  // namespace ranksight
