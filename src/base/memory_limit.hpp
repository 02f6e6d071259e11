// Holds the process within a workspace's memory, whatever asks for it.
#pragma once

#include <thread>

#include "base/workspace.hpp"

namespace ranksight {

// The program's own code takes half of it.
constexpr std::uint64_t least_memory = std::uint64_t{32} << 20U;

// While it lives, `new` overflows into the cache folder, and a thread takes the pages of mapped files out of memory
// as they mount up. If what is left still does not fit, the process says so and leaves by `std::quick_exit(1)`.
// There is one at a time.
class MemoryLimit {
 public:
  MemoryLimit(const Workspace& workspace, std::size_t workers);
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;
  ~MemoryLimit();

 private:
  std::jthread watcher_;
};

// For a table that is used at random, which would take for ever in the cache folder. Throws Error past the limit.
void require_memory(std::uint64_t count, std::uint64_t bytes_each, std::string_view things);

// One touch of a mapped file can bring in megabytes, which is faster than that thread can follow. So whoever jumps
// about in large data calls this after each jump. It is quick while there is room.
void note_jump();

}  // namespace ranksight
