#pragma once

#include <memory>

#include "read/gasnet/gasnet.hpp"
#include "read/gasnet/site_cache.hpp"
#include "read/gasnet/trace_file.hpp"
#include "read/lane_sorter.hpp"
#include "read/shards.hpp"

namespace ranksight::gasnet {

// What the parsers of all files share.
struct Shared {
  Shared(Reading& its_reading, Rules its_rules);

  Reading& reading;
  Rules rules;
  FunctionId wait_barrier;
  FunctionId single_barrier;
  PerWorker<SiteCache> sites;
  std::optional<LaneSorter> sorter;  // only if the timeline is needed
};

std::unique_ptr<SharedShardParser> make_trace_parser(Shared& shared, TraceFile& file);

}  // namespace ranksight::gasnet
