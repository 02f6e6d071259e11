// For short visits to many arrays that may have overflowed into the cache folder. A touch of such memory maps up to
// megabytes around it, which would be dropped again before the next visit.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/heap.hpp"
#include "base/scratch_heap.hpp"

namespace ranksight {

// The items themselves, or a copy of them in `room`.
template <class Item>
std::span<const Item> fetched(std::span<const Item> items, std::vector<Item>& room) {
  const ScratchHeap* const far = items.empty() ? nullptr : scratch_heap_of(items.data());
  if (!far) return items;
  room.resize(items.size());
  far->read(items.data(), {reinterpret_cast<char*>(room.data()), items.size_bytes()});
  return room;
}

template <class Item>
void store(std::span<const Item> items, Item* place) {
  if (const ScratchHeap* const far = items.empty() ? nullptr : scratch_heap_of(place)) {
    far->write(place, {reinterpret_cast<const char*>(items.data()), items.size_bytes()});
  } else {
    std::ranges::copy(items, place);
  }
}

}  // namespace ranksight
