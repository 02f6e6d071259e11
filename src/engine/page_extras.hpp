#pragma once

#include <map>

#include "analysis/frame.hpp"
#include "engine/report.hpp"
#include "inspect/listing.hpp"

namespace ranksight {

class Run;

// What a written page has beyond the report.
struct PageExtras {
  Frame whole;
  Frame close_up;                                         // of the middle of a busy run; may have no cells
  std::map<std::size_t, Frame> pictures;                  // by finding
  std::map<std::size_t, Listing> listings;                // by finding
  std::vector<std::pair<std::string, Listing>> heaviest;  // of other functions, by falling time
  Profile tree;
};

// Of the run as it is filtered.
PageExtras page_extras_of(const Report& report, Run& run);

}  // namespace ranksight
