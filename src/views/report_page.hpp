// The report as one HTML page that needs nothing else.
#pragma once

#include <span>
#include <string>

#include "engine/page_extras.hpp"
#include "render/histogram.hpp"
#include "views/report.hpp"

namespace ranksight {

// How the page shows a fabric test.
struct FabricLook {
  std::optional<double> scale_max{};
  bool by_distance = false;
  bool interactive = true;
  std::vector<std::pair<std::string, std::string>> facts{};  // further details of the run
  std::vector<std::string> files{};                          // beside the page, to link to
};

Histogram bandwidth_histogram(const FabricSummary& fabric, Direction direction, const FabricLook& look);

// Under 2 MB for any trace: tables and names are cut, and pictures group ranks. A fabric test adds its heat maps.
void write_report_page(const Report& report, const PageExtras& extras, const FabricLook& look, const Trace& trace,
                       std::span<const Warning> warnings, Output& output, std::string_view nonce = {});

}  // namespace ranksight
