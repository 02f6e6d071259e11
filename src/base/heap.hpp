// The program's `new` and `delete`. They count what is held, and past a limit they take from a ScratchHeap.
#pragma once

#include <cstdint>
#include <memory>
#include <new>
#include <string>

namespace ranksight {

class ScratchHeap;

// Neither memory nor the cache folder has room.
class NoRoom : public std::bad_alloc {
 public:
  explicit NoRoom(const char* cause) : cause_(std::make_shared<std::string>(cause)) {}
  const char* what() const noexcept override { return cause_->c_str(); }

 private:
  std::shared_ptr<const std::string> cause_;  // so that a copy cannot throw
};

// Of `new`, outside the scratch heap.
std::int64_t heap_bytes();

// There is one for the life of the process. `on_jump` is called when a thread has taken or freed a block of it that
// lies far from its last.
void overflow_into(ScratchHeap& scratch, void (*on_jump)());

// How many bytes `new` may hold before it overflows.
void set_heap_room(std::int64_t bytes);

// As `operator new`, for a large block that is gone through in long runs.
void* new_bulk(std::size_t size);

// Null unless the memory is that heap's.
const ScratchHeap* scratch_heap_of(const void* memory);

// For a large block of `new` whose pages will all be used: far fewer addresses have to be translated.
void prefer_large_pages(void* memory, std::size_t size);

}  // namespace ranksight
