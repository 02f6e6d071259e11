#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <span>
#include <type_traits>
#include <vector>

namespace ranksight {

// Arrays that live as long as the arena, side by side in large pages. Any thread may use it.
class Arena {
 public:
  // The items have no values yet.
  template <class Item>
  std::span<Item> allocate(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<Item> && alignof(Item) <= alignof(std::max_align_t));
    return {static_cast<Item*>(take(count * sizeof(Item))), count};
  }

  template <class Item>
  std::span<Item> copy(const std::vector<Item>& items) {
    const std::span<Item> kept = allocate<Item>(items.size());
    std::ranges::copy(items, kept.begin());
    return kept;
  }

 private:
  struct FreeChunk {
    void operator()(void* chunk) const { ::operator delete(chunk); }
  };

  void* take(std::size_t bytes);

  std::mutex mutex_;
  std::vector<std::unique_ptr<void, FreeChunk>> chunks_;
  std::span<char> free_;
  std::size_t size_ = 0;
};

}  // namespace ranksight
