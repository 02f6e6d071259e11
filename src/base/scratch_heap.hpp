#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <set>

#include "base/workspace.hpp"

namespace ranksight {

// Stretches of a file, handed out and taken back.
class FreeStretches {
 public:
  // Joins it to its neighbours.
  void add(std::uint64_t offset, std::uint64_t size);

  // From the smallest that is large enough.
  std::optional<std::uint64_t> take(std::uint64_t size);

 private:
  void remove(std::uint64_t offset, std::uint64_t size);

  std::map<std::uint64_t, std::uint64_t> sizes_;  // by offset
  std::set<std::pair<std::uint64_t, std::uint64_t>> by_size_;
};

// Memory whose pages are those of a file in the cache folder, so that the system can take them away and bring them
// back. The file is made on first use. Any thread may use it.
class ScratchHeap final : private std::pmr::memory_resource {
 public:
  explicit ScratchHeap(Workspace workspace) : workspace_(std::move(workspace)) {}
  ScratchHeap(const ScratchHeap&) = delete;
  ScratchHeap& operator=(const ScratchHeap&) = delete;
  ~ScratchHeap() override;

  // Throws Error if the folder has no room. A touch of a bulk block reads ahead, and so can bring in megabytes.
  void* take(std::size_t size, std::size_t alignment, bool is_bulk = false);
  void give_back(void* memory);

  bool holds(const void* memory) const { return segment_of(memory) != nullptr; }

  // Of memory that it holds: through the file, so that no page is brought into the process.
  void read(const void* memory, std::span<char> into) const { file_->read_at(offset_of(memory), into); }
  void write(void* memory, std::string_view bytes) const { file_->write_at(offset_of(memory), bytes); }

  // Takes all its pages out of the process. Their contents stay. Threads that touch them meanwhile wait.
  void drop_pages() const;

 private:
  // A mapped part of the file.
  struct Segment {
    char* address = nullptr;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    bool is_bulk = false;
  };

  std::span<const Segment> segments() const { return {segments_.data(), segment_count_.load()}; }

  const Segment* segment_of(const void* memory) const {
    for (const Segment& one : segments()) {
      if (reinterpret_cast<std::uintptr_t>(memory) - reinterpret_cast<std::uintptr_t>(one.address) < one.size)
        return &one;
    }
    return nullptr;
  }

  std::uint64_t offset_of(const void* memory) const;
  char* map(const Segment& segment) const;
  void add_segment(std::uint64_t least_size, bool is_bulk);
  void* take_pages(std::size_t size, bool is_bulk);
  FreeStretches& free_in(bool is_bulk) { return is_bulk ? free_in_bulk_ : free_; }
  std::pmr::memory_resource& source_of(std::size_t size);

  // Whole pages.
  void* do_allocate(std::size_t size, std::size_t /*alignment*/) override { return take_pages(size, false); }
  void do_deallocate(void* memory, std::size_t size, std::size_t alignment) override;
  bool do_is_equal(const std::pmr::memory_resource& other) const noexcept override { return this == &other; }

  Workspace workspace_;
  std::mutex mutex_;
  std::optional<File> file_;
  std::array<Segment, 96> segments_;  // each adds half to the total, so these outlast the address space
  std::atomic<std::size_t> segment_count_ = 0;
  FreeStretches free_;
  FreeStretches free_in_bulk_;
  std::optional<std::pmr::unsynchronized_pool_resource> small_blocks_;
};

}  // namespace ranksight
