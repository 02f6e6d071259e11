#pragma once

#include <span>
#include <vector>
#include "graph/graph.hpp"

namespace ranksight {

// A lane, and a window of its own clock.
struct LaneWindow {
  std::uint32_t lane = 0;
  Window window{};
};

struct SampledMessage {
  std::uint32_t from = 0;  // lanes
  std::uint32_t to = 0;
  Time sent = 0;
  Time received = 0;
};

struct MessageSample {
  std::vector<SampledMessage> messages{};
  std::size_t stride = 1;  // each stands for so many
};

// Of the messages that arrive in these windows, from a look at about `most_calls` calls. In a team all call it, and
// the leader gets them.
MessageSample sample_messages(const Graph& graph, std::span<const LaneWindow> receivers, std::size_t most_calls);

}  // namespace ranksight
