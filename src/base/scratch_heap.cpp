#include "base/scratch_heap.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <system_error>

#include "base/error.hpp"

namespace ranksight {
namespace {

constexpr std::uint64_t stretch_unit = std::uint64_t{64} * 1024;  // a whole number of pages on any machine
constexpr std::uint64_t least_segment = std::uint64_t{64} << 20U;
constexpr std::uint64_t largest_small_block = 2 * stretch_unit;

// The system then forgets what a stretch held, and need not write it to the disk.
constexpr std::uint64_t least_hole = std::uint64_t{4} << 20U;

std::uint64_t whole_units(std::uint64_t size) { return (size + stretch_unit - 1) / stretch_unit * stretch_unit; }

// It lies just before what is handed out.
struct alignas(std::max_align_t) BlockHeader {
  void* block;
  std::size_t size;
};

}  // namespace

void FreeStretches::remove(std::uint64_t offset, std::uint64_t size) {
  sizes_.erase(offset);
  by_size_.erase({size, offset});
}

void FreeStretches::add(std::uint64_t offset, std::uint64_t size) {
  if (const auto after = sizes_.find(offset + size); after != sizes_.end()) {
    size += after->second;
    remove(after->first, after->second);
  }
  if (const auto next = sizes_.lower_bound(offset); next != sizes_.begin()) {
    if (const auto [begin, length] = *std::prev(next); begin + length == offset) {
      remove(begin, length);
      offset = begin;
      size += length;
    }
  }
  sizes_.emplace(offset, size);
  by_size_.emplace(size, offset);
}

std::optional<std::uint64_t> FreeStretches::take(std::uint64_t size) {
  const auto found = by_size_.lower_bound({size, 0});
  if (found == by_size_.end()) return std::nullopt;
  const auto [length, offset] = *found;
  remove(offset, length);
  if (length > size) add(offset + size, length - size);
  return offset;
}

ScratchHeap::~ScratchHeap() {
  small_blocks_.reset();
  for (const Segment& one : segments()) ::munmap(one.address, one.size);
}

std::uint64_t ScratchHeap::offset_of(const void* memory) const {
  const Segment& segment = *segment_of(memory);
  return segment.offset + static_cast<std::uint64_t>(static_cast<const char*>(memory) - segment.address);
}

// In the place of any mapping that it has.
char* ScratchHeap::map(const Segment& segment) const {
  void* const address =
      ::mmap(segment.address, segment.size, PROT_READ | PROT_WRITE, MAP_SHARED | (segment.address ? MAP_FIXED : 0),
             file_->descriptor(), static_cast<off_t>(segment.offset));
  if (address == MAP_FAILED) return nullptr;
  if (!segment.is_bulk) ::madvise(address, segment.size, MADV_RANDOM);
  return static_cast<char*>(address);
}

// A gap in the file keeps the stretches of two segments apart.
void ScratchHeap::add_segment(std::uint64_t least_size, bool is_bulk) {
  if (!file_) file_ = workspace_.scratch_file();
  std::uint64_t of_its_kind = 0;
  for (const Segment& one : segments()) of_its_kind += one.is_bulk == is_bulk ? one.size : 0;
  const std::uint64_t offset =
      segments().empty() ? 0 : segments().back().offset + segments().back().size + stretch_unit;
  Segment segment{nullptr, offset, std::max({least_size, least_segment, whole_units(of_its_kind / 2)}), is_bulk};
  segment.address = map(segment);
  if (!segment.address) throw Error(fmt::format("cannot map a file {}: {}.", file_->label(), last_system_error()));
  segments_.at(segment_count_) = segment;
  ++segment_count_;
  free_in(is_bulk).add(offset, segment.size);
}

void* ScratchHeap::take_pages(std::size_t size, bool is_bulk) {
  size = whole_units(size);
  std::optional<std::uint64_t> offset;
  while (!(offset = free_in(is_bulk).take(size))) add_segment(size, is_bulk);
  // Room is claimed now, since a mapped page that finds the disk full kills the process.
  int failure = EINTR;
  while (failure == EINTR)
    failure = ::posix_fallocate(file_->descriptor(), static_cast<off_t>(*offset), static_cast<off_t>(size));
  if (failure != 0) {
    free_in(is_bulk).add(*offset, size);
    throw Error(fmt::format("cannot write {}: {}.", file_->label(), std::generic_category().message(failure)));
  }
  const Segment& segment = *std::prev(std::ranges::upper_bound(segments(), *offset, {}, &Segment::offset));
  return segment.address + (*offset - segment.offset);
}

void ScratchHeap::do_deallocate(void* memory, std::size_t size, std::size_t /*alignment*/) {
  size = whole_units(size);

  if (size >= least_hole) ::madvise(memory, size, MADV_REMOVE);
  free_in(segment_of(memory)->is_bulk).add(offset_of(memory), size);
}

std::pmr::memory_resource& ScratchHeap::source_of(std::size_t size) {
  std::pmr::memory_resource* const pages = this;
  if (size > largest_small_block) return *pages;
  if (!small_blocks_) small_blocks_.emplace(std::pmr::pool_options{0, largest_small_block}, pages);
  return *small_blocks_;
}

void* ScratchHeap::take(std::size_t size, std::size_t alignment, bool is_bulk) {
  std::size_t room = size + (alignment > alignof(BlockHeader) ? alignment : 0);
  // The pool aligns a block only as well as its size is aligned.
  const std::size_t whole = (room / sizeof(BlockHeader) + 2) * sizeof(BlockHeader);
  if (whole < size || whole > std::numeric_limits<std::size_t>::max() / 4) throw std::bad_alloc();
  std::unique_lock lock(mutex_);
  const BlockHeader header{
      is_bulk && whole > largest_small_block ? take_pages(whole, true) : source_of(whole).allocate(whole), whole};
  lock.unlock();
  void* memory = static_cast<BlockHeader*>(header.block) + 1;
  std::align(alignment, size, memory, room);
  std::memcpy(static_cast<BlockHeader*>(memory) - 1, &header, sizeof header);
  return memory;
}

void ScratchHeap::give_back(void* memory) {
  const BlockHeader header = static_cast<const BlockHeader*>(memory)[-1];
  const std::scoped_lock lock(mutex_);
  source_of(header.size).deallocate(header.block, header.size);
}

// Under MADV_DONTNEED, other threads would go on bringing pages in, and faster.
void ScratchHeap::drop_pages() const {
  for (const Segment& one : segments()) {
    if (!map(one)) ::madvise(one.address, one.size, MADV_DONTNEED);
  }
}

}  // namespace ranksight
