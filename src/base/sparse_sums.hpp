#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ranksight {

// A sum per dense key, of which few are used at a time: clearing costs what was used, not what there is.
template <class Sum>
class SparseSums {
 public:
  // Keys must be below `count`.
  void allow(std::size_t count) {
    if (count > slots_.size()) slots_.resize(count);
  }

  Sum& operator[](std::uint32_t key) {
    Slot& slot = slots_[key];
    if (!slot.used) [[unlikely]] {
      slot.used = true;
      keys_.push_back(key);
    }
    return slot.sum;
  }

  // The keys used, in the order of first use until the caller reorders them. Using a new key invalidates the span.
  std::span<std::uint32_t> keys() { return keys_; }

  void clear() {
    for (const std::uint32_t key : keys_) slots_[key] = {};
    keys_.clear();
  }

 private:
  struct Slot {
    Sum sum{};
    bool used = false;
  };

  std::vector<Slot> slots_;
  std::vector<std::uint32_t> keys_;
};

}  // namespace ranksight
