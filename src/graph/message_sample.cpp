#include "graph/message_sample.hpp"
#include "base/hash_map.hpp"

namespace ranksight {
namespace {

// The first and the end of those that may end in the window.
std::pair<std::size_t, std::size_t> calls_in(const Graph& graph, const LaneWindow& receiver) {
  const std::span<const SyncCall> calls = graph.lanes[receiver.lane].calls;
  const auto number_at = [&](Time time) {
    return static_cast<std::size_t>(std::ranges::lower_bound(calls, time, {}, &SyncCall::begin) - calls.begin());
  };
  return {std::max<std::size_t>(number_at(receiver.window.begin), 1) - 1, number_at(receiver.window.end)};
}

}  // namespace

MessageSample sample_messages(const Graph& graph, std::span<const LaneWindow> receivers, std::size_t most_calls) {
  std::size_t calls = 0;
  for (const LaneWindow& receiver : receivers) {
    const auto [first, last] = calls_in(graph, receiver);
    calls += last - first;
  }
  MessageSample sample{.stride = graph.team().sum(calls) / most_calls + 1};
  for (const LaneWindow& receiver : receivers) {
    const Node& node = graph.lanes[receiver.lane];
    const auto [first, last] = calls_in(graph, receiver);
    for (std::size_t start = first; start < last; start += sample.stride) {
      // Not at even steps, which could keep in time with the program's loop.
      const std::size_t call = start + mix_bits(start + node.rank) % sample.stride;
      for (const Edge& edge : call < last ? node.edges_of(call) : std::span<const Edge>()) {
        if (edge.type == EdgeType::message)
          sample.messages.push_back({edge.cause.lane, receiver.lane, edge.ready, node.calls[call].end});
      }
    }
  }
  graph.team().join_up(sample.messages);
  return sample;
}

}  // namespace ranksight
