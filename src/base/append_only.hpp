#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace ranksight {

// A list whose items never move, so threads may use the items they know while one thread at a time appends.
template <class Item>
class AppendOnly {
 public:
  std::uint32_t size() const { return size_.load(std::memory_order_acquire); }

  // The index of the new item.
  std::uint32_t append(Item item) {
    const std::uint32_t index = size();
    const auto [segment, offset] = locate(index);
    if (offset == 0) segments_[segment].resize(first_size << segment);
    segments_[segment][offset] = std::move(item);
    size_.store(index + 1, std::memory_order_release);
    return index;
  }

  Item& operator[](std::uint32_t index) {
    const auto [segment, offset] = locate(index);
    return segments_[segment][offset];
  }

  const Item& operator[](std::uint32_t index) const {
    const auto [segment, offset] = locate(index);
    return segments_[segment][offset];
  }

 private:
  static constexpr std::size_t first_size = 64;

  // Each segment is twice as long as the one before.
  static std::pair<std::size_t, std::size_t> locate(std::uint32_t index) {
    const std::size_t shifted = index + first_size;
    const auto segment = static_cast<std::size_t>(std::countl_zero(first_size) - std::countl_zero(shifted));
    return {segment, shifted - (first_size << segment)};
  }

  std::array<std::vector<Item>, 27> segments_;
  std::atomic<std::uint32_t> size_ = 0;
};

}  // namespace ranksight
