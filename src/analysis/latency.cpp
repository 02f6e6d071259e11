#include "analysis/latency.hpp"

#include <algorithm>
#include <chrono>

namespace ranksight {

Latencies summarise_latencies(std::string name, std::vector<Time> latencies) {
  if (latencies.empty()) return {std::move(name)};
  std::ranges::sort(latencies);
  const auto percentile = [&](std::size_t percent) { return latencies[(latencies.size() * percent + 99) / 100 - 1]; };
  return {std::move(name), latencies.size(), percentile(50), percentile(99), latencies.back()};
}

Latencies time_frames(std::string name, std::span<const Window> windows, FrameQuestion question, FrameEngine& engine,
                      Frame& frame) {
  std::vector<Time> latencies;
  for (const Window& window : windows) {
    question.window = window;
    const auto start = std::chrono::steady_clock::now();
    engine.draw(question, frame);
    latencies.push_back(std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count());
  }
  return summarise_latencies(std::move(name), std::move(latencies));
}

}  // namespace ranksight
