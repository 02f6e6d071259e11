// What one rank gives its GPUs to do, and when it waits for them. Times are the run's.
#pragma once

#include <limits>
#include <tuple>
#include <vector>

#include "gpu/figures.hpp"
#include "graph/graph.hpp"

namespace ranksight {

constexpr Time never_issued = std::numeric_limits<Time>::min();

// A kernel or a copy.
struct GpuOperation {
  Window time{};
  Time issued = never_issued;  // when the host had launched it
  std::uint64_t size = 0;      // its bytes; of a kernel that computes, its threads
  std::uint64_t correlation = 0;
  FunctionId function = FunctionId::idle;
  ContextId launcher = ContextId::idle;
  std::uint32_t lane = 0;
  std::uint32_t thread = no_number;     // the lane that has launched it
  std::uint32_t gpu = 0;                // in its rank's `devices`
  std::uint32_t peer_call = no_number;  // if it communicates
  std::uint32_t members = 0;            // of its group; 0 if unknown
  Doing doing = Doing::computing;
};

// A kernel or a call of the host that depends on other ranks.
struct PeerCall {
  Window time{};
  Time ready = 0;  // it waits until then, and moves data after
  CallRef ref{};
  std::uint32_t awaited_lane = no_number;  // that it waits for last
  std::uint32_t joins = no_number;         // the meeting that waits for it
  std::uint32_t met = 0;                   // how many come to that
  std::uint32_t first_cause = 0;
  std::uint32_t causes = 0;
  FunctionId function = FunctionId::idle;
  Collective collective = Collective::none;
  bool is_on_host = false;
};

// What a PeerCall cannot end before: the begin of another, or of all in a meeting.
struct PeerCause {
  CallRef call{};
  std::uint32_t meeting = no_number;
};

// The host cannot go on before the GPU has.
struct HostWait {
  Window time{};
  ContextId context = ContextId::idle;
  bool is_for_room = false;  // in the queue of launches, and so no synchronisation
};

struct GpuStretch {
  Window time{};
  Activity activity{};
  std::uint32_t operation = no_number;  // that runs, or else is the next to; none after the last
  std::uint32_t peer_call = no_number;  // while it waits or moves data
};

struct MarkedStep {
  Window time{};
  std::int64_t number = 0;
};

struct RankWork {
  std::vector<std::int32_t> devices;     // rising; those that work
  std::vector<GpuOperation> operations;  // by begin
  std::vector<PeerCall> peer_calls;      // by reference
  std::vector<PeerCause> peer_causes;
  std::vector<HostWait> waits;  // by end
  std::vector<MarkedStep> steps;
  std::vector<std::vector<GpuStretch>> stretches;  // by GPU; in order, and without a gap

  static auto members(auto& self) {
    return std::tie(self.devices, self.operations, self.peer_calls, self.peer_causes, self.waits, self.steps,
                    self.stretches);
  }
};

}  // namespace ranksight
