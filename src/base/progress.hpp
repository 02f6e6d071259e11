#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace ranksight {

// How far a long job is, in any one unit. Any thread may count.
class Progress {
 public:
  // Called from the counting threads. `total` is 0 where it is not known.
  using Listener = std::function<void(std::uint64_t done, std::uint64_t total)>;

  Progress() = default;
  explicit Progress(Listener listener) : listener_(std::move(listener)) {}

  void start(std::uint64_t total) {
    done_ = 0;
    total_ = total;
  }

  void advance(std::uint64_t amount) {
    if (listener_) listener_(done_ += amount, total_);
  }

 private:
  Listener listener_;
  std::atomic<std::uint64_t> done_ = 0;
  std::atomic<std::uint64_t> total_ = 0;
};

}  // namespace ranksight
