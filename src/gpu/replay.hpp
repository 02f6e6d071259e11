// A GPU job played again with a cure. An operation begins once the host has launched it and its stream has done the one
// before, and keeps its order with the GPU's other streams. A host that synchronises waits for its GPUs, and whatever
// communicates waits for its peers. The threads of a rank take turns, as PyTorch's main and autograd threads do.
#pragma once

#include "gpu/job.hpp"

namespace ranksight {

class GpuReplay final : public GpuPricer {
 public:
  GpuReplay(const GpuJob& job, const Graph& graph);

  Time saving(const GpuCure& cure) const override;

 private:
  class Play;

  // Of those with one time, in this order, so that the recorded run is one in which no cause comes after its effect.
  enum class EventKind : std::uint8_t {
    peer_call_ends,
    ends,
    wait_ends,
    window_ends,
    issued,
    begins,
    peer_call_begins,
    ends_at_once
  };

  struct Event {
    Time time = 0;
    EventKind kind = EventKind::begins;
    std::uint32_t rank = 0;
    std::uint32_t item = 0;

    auto operator<=>(const Event&) const = default;
  };

  const GpuJob& job_;
  const Graph& graph_;
  std::vector<Event> events_;
};

}  // namespace ranksight
