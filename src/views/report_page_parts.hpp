// The sections of the report's page. Each is empty if the run has nothing for it.
#pragma once

#include <span>

#include "views/page_parts.hpp"
#include "views/report_page.hpp"

namespace ranksight {

Html verdict_part(const Report& report, const PageExtras& extras, const Trace& trace,
                  std::span<const Warning> warnings);
Html efficiency_part(const Verdict& verdict);
Html waits_part(const Verdict& verdict);
Html critical_path_part(const Report& report);
Html gpu_part(const Verdict& verdict);

Html timeline_part(const PageExtras& extras, const Trace& trace);
Html picture_html(const Frame& frame, const PageExtras& extras, const Trace& trace);
Html listing_html(const Listing& listing);
Html source_part(const PageExtras& extras);
Html tree_part(const Profile& tree, const Trace& trace);
Html functions_part(const Profile& profile, const Trace& trace);
Html sites_part(const Sites& sites, const Trace& trace);
Html traffic_part(const Traffic& traffic, const Profile& profile);

Html bandwidth_part(const FabricSummary& fabric, const FabricLook& look);
Html hosts_part(const FabricSummary& fabric);
Html message_sizes_part(const FabricTest& test);
Html latency_part(const FabricTest& test);
Html fabric_run_part(const FabricSummary& fabric, const FabricLook& look);

}  // namespace ranksight
