#pragma once

#include <string>
#include <vector>

#include "base/hash_map.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "base/workspace.hpp"
#include "model/sink.hpp"
#include "model/trace.hpp"

namespace ranksight {

// What a worker keeps from one lane to the next.
struct LaneScratch {
  struct Callee {
    ContextId context;
    Collective collective;
  };

  IntegerMap<Callee> callees;  // by caller and function
  std::vector<Step> steps;
  std::vector<Transfer> transfers;
  std::vector<Overlap> overlaps;
};

// One pass over an input: all that a reader is given. It fills `trace`, and sends events to `consumer` through a
// LaneWriter or a LaneSorter. It prints nothing.
struct Reading {
  Trace& trace;
  Consumer& consumer;
  const Workspace& workspace;
  Progress& progress;                                 // started at the stored size of the inputs
  std::size_t shard_bytes = std::size_t{384} * 1024;  // small enough to be parsed in the processor's cache
  Needs needs = consumer.needs();
  PerWorker<LaneScratch> scratch{};
  std::vector<std::string> lost_files{};  // named like the inputs, but with nothing to read in them
};

}  // namespace ranksight
