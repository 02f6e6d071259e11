#include "base/spill_arena.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <cstring>
#include <new>
#include <system_error>

#include "base/error.hpp"

namespace ranksight {
namespace {

constexpr std::size_t chunk_unit = std::size_t{256} * 1024;
constexpr std::size_t largest_usual_chunk = std::size_t{32} << 20U;

}  // namespace

SpillArena::~SpillArena() {
  for (const std::span<char> chunk : chunks_) ::munmap(chunk.data(), chunk.size());
}

void SpillArena::add_chunk(std::size_t least_bytes) {
  const std::size_t wanted =
      std::max<std::size_t>(least_bytes, std::clamp<std::uint64_t>(size_, chunk_unit, largest_usual_chunk));
  const std::size_t size = (wanted + chunk_unit - 1) / chunk_unit * chunk_unit;
  void* address = nullptr;
  if (!file_ && size_ + size <= budget_) {
    address = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ::madvise(address, size, MADV_HUGEPAGE);
    ++chunks_in_memory_;
  } else {
    if (!file_) file_ = workspace_.scratch_file();
    // Room is claimed now, since a mapped page that finds the disk full kills the process.
    if (const int failure =
            ::posix_fallocate(file_->descriptor(), static_cast<off_t>(file_size_), static_cast<off_t>(size))) {
      throw Error(fmt::format("cannot write {}: {}.", file_->label(), std::generic_category().message(failure)));
    }
    address =
        ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_->descriptor(), static_cast<off_t>(file_size_));
    ::madvise(address, size, MADV_RANDOM);  // else one touch of each lane can bring in megabytes
    file_size_ += size;
  }
  if (address == MAP_FAILED) throw std::bad_alloc();
  free_ = chunks_.emplace_back(static_cast<char*>(address), size);
  size_ += size;
}

void* SpillArena::take(std::size_t bytes) {
  note_use(bytes);
  bytes = (bytes + 15) / 16 * 16;
  std::unique_lock lock(mutex_);
  if (const auto used = given_back_.lower_bound(bytes); bytes > 0 && used != given_back_.end()) {
    const auto [size, room] = *used;
    given_back_.erase(used);
    given_back_.emplace(size - bytes, room + bytes);
    lock.unlock();
    return std::memset(room, 0, bytes);
  }
  if (bytes > free_.size()) add_chunk(bytes);
  void* const taken = free_.data();
  free_ = free_.subspan(bytes);
  return taken;
}

void SpillArena::note_use(std::size_t bytes) const {
  const std::scoped_lock lock(mutex_);
  used_since_trim_ += bytes;
  if (!file_ || used_since_trim_ < std::max<std::uint64_t>(budget_ / 8, 4 * chunk_unit)) return;
  used_since_trim_ = 0;
  for (const std::span<char> chunk : std::span(chunks_).subspan(chunks_in_memory_))
    ::madvise(chunk.data(), chunk.size(), MADV_DONTNEED);
}

}  // namespace ranksight
