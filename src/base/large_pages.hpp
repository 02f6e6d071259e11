#pragma once

#include <cstddef>
#include <new>

#include "base/heap.hpp"

namespace ranksight {

// An allocator for big tables that are used at random.
template <class Item>
struct LargePages {
  using value_type = Item;

  bool operator==(const LargePages&) const = default;

  static Item* allocate(std::size_t count) {
    void* const memory = ::operator new(count * sizeof(Item), alignment(count));
    prefer_large_pages(memory, count * sizeof(Item));
    return static_cast<Item*>(memory);
  }

  static void deallocate(Item* items, std::size_t count) { ::operator delete(items, alignment(count)); }

 private:
  static constexpr std::size_t page_size = std::size_t{2} << 20U;

  static bool is_large(std::size_t count) { return count * sizeof(Item) >= page_size; }
  static std::align_val_t alignment(std::size_t count) {
    return std::align_val_t{is_large(count) ? page_size : alignof(Item)};
  }
};

}  // namespace ranksight
