#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "base/workspace.hpp"

namespace ranksight {

// Arrays that live as long as the arena. Past its budget they are pages of a file in the cache folder, which are
// taken out of memory now and then. Any thread may use it.
class SpillArena {
 public:
  SpillArena(const Workspace& workspace, std::uint64_t budget) : workspace_(workspace), budget_(budget) {}
  SpillArena(const SpillArena&) = delete;
  SpillArena& operator=(const SpillArena&) = delete;
  ~SpillArena();

  // All bytes 0.
  template <class Item>
  std::span<Item> allocate(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<Item>);
    return {static_cast<Item*>(take(count * sizeof(Item))), count};
  }

  template <class Item>
  std::span<Item> copy(const std::vector<Item>& items) {
    const std::span<Item> kept = allocate<Item>(items.size());
    std::ranges::copy(items, kept.begin());
    return kept;
  }

  // An array that is no longer needed, whose room later ones may get.
  template <class Item>
  void give_back(std::span<Item> items) {
    const std::scoped_lock lock(mutex_);
    given_back_.emplace(items.size_bytes(), reinterpret_cast<char*>(items.data()));
  }

  bool has_spilled() const {
    const std::scoped_lock lock(mutex_);
    return file_.has_value();
  }

  // Tells of about this many bytes used, which decides when the pages of the file are let go.
  void note_use(std::size_t bytes) const;

 private:
  void* take(std::size_t bytes);
  void add_chunk(std::size_t least_bytes);

  const Workspace& workspace_;
  std::uint64_t budget_;
  mutable std::mutex mutex_;
  std::vector<std::span<char>> chunks_;
  std::size_t chunks_in_memory_ = 0;  // the first ones
  std::span<char> free_;
  std::multimap<std::size_t, char*> given_back_;  // by size
  std::uint64_t size_ = 0;
  std::optional<File> file_;
  std::uint64_t file_size_ = 0;
  mutable std::uint64_t used_since_trim_ = 0;
};

}  // namespace ranksight
