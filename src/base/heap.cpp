#include "base/heap.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <memory>
#include <utility>

#include "base/error.hpp"
#include "base/scratch_heap.hpp"

namespace ranksight {
namespace {

// A thread tells of its changes once they come to this much.
constexpr std::int64_t counting_batch = std::int64_t{64} * 1024;

constexpr std::size_t large_page = std::size_t{2} << 20U;

constinit std::atomic<ScratchHeap*> overflow = nullptr;
void (*tell_of_jump)() = nullptr;
constinit std::atomic<std::int64_t> heap_room = std::numeric_limits<std::int64_t>::max();
alignas(64) constinit std::atomic<std::int64_t> bytes_held = 0;
constinit thread_local std::int64_t uncounted = 0;
constinit thread_local bool is_in_scratch_heap = false;  // whose own books are kept in ordinary memory

void count(std::int64_t bytes) {
  uncounted += bytes;
  if (std::abs(uncounted) >= counting_batch)
    bytes_held.fetch_add(std::exchange(uncounted, 0), std::memory_order_relaxed);
}

// Large blocks overflow first, and leave half of the room to the small ones, which are used more.
bool fits(std::size_t size) {
  const std::int64_t room = heap_room.load(std::memory_order_relaxed);
  const auto wanted = static_cast<std::int64_t>(std::min(size, std::size_t{1} << 56U));
  return bytes_held.load(std::memory_order_relaxed) + wanted + std::min(16 * wanted, room / 2) <= room;
}

void note_touch(const void* memory) {
  constexpr std::uintptr_t nearby = std::uintptr_t{64} * 1024;
  static constinit thread_local std::array<std::uintptr_t, 16> recent{};
  const std::uintptr_t place = reinterpret_cast<std::uintptr_t>(memory) / nearby;
  if (std::exchange(recent[place % recent.size()], place) != place) tell_of_jump();
}

struct InScratchHeap {
  InScratchHeap() { is_in_scratch_heap = true; }
  InScratchHeap(const InScratchHeap&) = delete;
  InScratchHeap& operator=(const InScratchHeap&) = delete;
  ~InScratchHeap() { is_in_scratch_heap = false; }
};

// Null for ordinary memory: while a failure is being told of, or if only that has room.
[[gnu::noinline]] void* take_overflow(std::size_t size, std::size_t alignment, bool is_bulk) {
  if (overflow.load() == nullptr || is_in_scratch_heap || std::uncaught_exceptions() > 0 || std::current_exception())
    return nullptr;
  const InScratchHeap inside;
  try {
    void* const memory = overflow.load()->take(size, alignment, is_bulk);
    note_touch(memory);
    return memory;
  } catch (const Error& error) {
    if (heap_bytes() + static_cast<std::int64_t>(size) <= heap_room) return nullptr;
    throw NoRoom(error.what());
  }
}

[[maybe_unused]] void* take_memory(std::size_t size, std::size_t alignment) {
  void* memory = fits(size) ? nullptr : take_overflow(size, alignment, false);
  if (memory) return memory;
  if (alignment <= alignof(std::max_align_t)) {
    memory = std::malloc(size);
  } else if (::posix_memalign(&memory, alignment, size) != 0) {
    memory = nullptr;
  }
  if (!memory) throw std::bad_alloc();
  if (size >= 2 * large_page && overflow.load(std::memory_order_relaxed)) prefer_large_pages(memory, size);
  count(static_cast<std::int64_t>(::malloc_usable_size(memory)));
  return memory;
}

[[maybe_unused]] void free_memory(void* memory) {
  if (scratch_heap_of(memory)) [[unlikely]] {
    const InScratchHeap inside;
    overflow.load()->give_back(memory);
    note_touch(memory);
    return;
  }
  count(-static_cast<std::int64_t>(::malloc_usable_size(memory)));
  std::free(memory);
}

}  // namespace

std::int64_t heap_bytes() { return bytes_held; }
void overflow_into(ScratchHeap& scratch, void (*on_jump)()) {
  tell_of_jump = on_jump;
  overflow = &scratch;
}
void set_heap_room(std::int64_t bytes) { heap_room = bytes; }

const ScratchHeap* scratch_heap_of(const void* memory) {
  const ScratchHeap* const scratch = overflow.load(std::memory_order_relaxed);
  return scratch && scratch->holds(memory) ? scratch : nullptr;
}

void prefer_large_pages(void* memory, std::size_t size) {
  if (!scratch_heap_of(memory) && std::align(large_page, large_page, memory, size))
    ::madvise(memory, size - size % large_page, MADV_HUGEPAGE);
}

void* new_bulk(std::size_t size) {
  void* const memory = fits(size) ? nullptr : take_overflow(size, 1, true);
  return memory ? memory : ::operator new(size);
}

}  // namespace ranksight

// The C++ library's other forms call these. AddressSanitizer has its own, which find more faults.
#ifndef RANKSIGHT_SANITIZED
void* operator new(std::size_t size) { return ranksight::take_memory(size, 1); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return ranksight::take_memory(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* memory) noexcept { ranksight::free_memory(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { ranksight::free_memory(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { ranksight::free_memory(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  ranksight::free_memory(memory);
}
#endif
