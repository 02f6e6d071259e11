#pragma once

#include <atomic>

#include "probe/journal/gauges.hpp"

namespace ranksight::probe {

// A sample of the heap can take milliseconds, so all threads together may spend 1% of the run on them.
class HeapSampler {
 public:
  explicit HeapSampler(Ticks start) : paid_until_(start) {}

  void switch_off() { paid_until_ = ~Ticks{0}; }

  // When the next may be taken. A start on credit lets a short program be sampled at every call.
  Ticks due() const {
    const Ticks paid_until = paid_until_.load(std::memory_order_relaxed);
    return paid_until - std::min(paid_until, credit);
  }

  // Bytes + 1.
  std::uint64_t sample() {
    const Ticks before = ticks();
    const std::uint64_t heap = latest_ = gauges.heap() + 1;
    paid_until_ += 100 * (std::max(ticks(), before) - before);
    return heap;
  }

  // 0 if there is none.
  std::uint64_t latest() const { return latest_; }

 private:
  static constexpr Ticks credit = 100'000'000;

  std::atomic<Ticks> paid_until_;
  std::atomic<std::uint64_t> latest_ = 0;
};

}  // namespace ranksight::probe
