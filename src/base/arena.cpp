#include "base/arena.hpp"

#include "base/heap.hpp"

namespace ranksight {

void* Arena::take(std::size_t bytes) {
  constexpr std::size_t least_chunk = std::size_t{256} * 1024;
  constexpr std::size_t largest_usual_chunk = std::size_t{64} << 20U;
  constexpr std::size_t unit = alignof(std::max_align_t);
  bytes = (bytes + unit - 1) / unit * unit;
  const std::scoped_lock lock(mutex_);
  if (bytes > free_.size()) {
    const std::size_t size = std::max(bytes, std::clamp(2 * size_, least_chunk, largest_usual_chunk));
    chunks_.emplace_back().reset(new_bulk(size));
    free_ = {static_cast<char*>(chunks_.back().get()), size};
    size_ += size;
  }
  void* const taken = free_.data();
  free_ = free_.subspan(bytes);
  return taken;
}

}  // namespace ranksight
