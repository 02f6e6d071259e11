// The preloaded library's own `new`. A sample may interrupt malloc, and the program's heap stays as it would have been.
#include <array>
#include <bit>
#include <cstdlib>
#include <utility>

#include "probe/journal/exclusion.hpp"
#include "probe/journal/system.hpp"
#include "probe/watch/allocator.hpp"

namespace ranksight::probe {
namespace {

// Comes before each piece, whose size with it is a power of two.
struct alignas(16) Piece {
  std::size_t size;
  Piece* next_free;
};

constexpr std::size_t largest_pooled = std::size_t{1} << 15U;

constinit std::mutex pool_mutex;
constinit std::array<Piece*, std::bit_width(largest_pooled) + 1> free_pieces{};
constinit std::span<char> untouched;

std::span<char> fresh_pages(std::size_t size) {
  const std::span<char> pages = system::map(size);
  if (pages.empty()) std::abort();
  return pages;
}

Piece* pooled_piece(std::size_t size) {
  const std::scoped_lock lock(pool_mutex);
  if (Piece*& first = free_pieces.at(static_cast<std::size_t>(std::bit_width(size))))
    return std::exchange(first, first->next_free);
  if (untouched.size() < size) untouched = fresh_pages(8 * largest_pooled);
  return reinterpret_cast<Piece*>(std::exchange(untouched, untouched.subspan(size)).data());
}

void* take(std::size_t wanted) {
  const Busy busy;
  const std::size_t size = std::bit_ceil(wanted + sizeof(Piece));
  Piece* const piece = size > largest_pooled ? reinterpret_cast<Piece*>(fresh_pages(size).data()) : pooled_piece(size);
  piece->size = size;
  return piece + 1;
}

void give(void* memory) {
  if (!memory) return;
  const Busy busy;
  Piece* const piece = static_cast<Piece*>(memory) - 1;
  if (piece->size > largest_pooled) {
    system::unmap({reinterpret_cast<char*>(piece), piece->size});
    return;
  }
  const std::scoped_lock lock(pool_mutex);
  piece->next_free = std::exchange(free_pieces.at(static_cast<std::size_t>(std::bit_width(piece->size))), piece);
}

}  // namespace

void renew_allocator() {
  new (&pool_mutex) std::mutex;
  free_pieces = {};
  untouched = {};
}

}  // namespace ranksight::probe

void* operator new(std::size_t size) { return ranksight::probe::take(size); }
void operator delete(void* memory) noexcept { ranksight::probe::give(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { ranksight::probe::give(memory); }
