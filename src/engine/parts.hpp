// Tables of any part of a run that has an index. Any thread may ask, and no other process takes part.
#pragma once

#include "engine/run.hpp"

namespace ranksight {

struct Part {
  Selection selection{};
  Window window{};
};

Profile profile_of(const Run& run, const Part& part, bool tree);
Sites sites_of(const Run& run, const Part& part);
Traffic traffic_of(const Run& run, const Part& part);
CallSites call_sites_of(const Run& run, const Part& part);

}  // namespace ranksight
