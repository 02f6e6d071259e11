#include "probe/journal/block_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "probe/layout.hpp"

namespace ranksight::probe {
namespace {

std::size_t page_size() { return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)); }

int create_new(const std::string& path) { return ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666); }

}  // namespace

BlockFile::BlockFile(const Launch& launch) {
  const std::string asked = setting("RANKSIGHT_OUTPUT");
  int error = EEXIST;
  for (int turn = 1; descriptor_ < 0 && error == EEXIST; ++turn) {
    run_ = turn == 1 ? launch.run : launch.run + "." + std::to_string(turn);
    std::error_code ignored;
    folder_ = std::filesystem::absolute(asked.empty() ? "ranksight-run-" + run_ : asked, ignored);
    std::error_code unmade;
    std::filesystem::create_directories(folder_, unmade);
    descriptor_ = create_new(folder_ + "/" + run_ + "-rank" + std::to_string(launch.rank) + ".rsrec");
    error = errno == ENOENT && unmade ? unmade.value() : errno;
  }
  if (descriptor_ < 0) failure_ = std::strerror(error);
}

// Writing past `ulimit -f` would raise a signal that ends the job.
bool BlockFile::may_grow_by(std::size_t bytes) {
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && size_ + bytes > limit.rlim_cur) failure_ = std::strerror(EFBIG);
  return failure_.empty();
}

std::span<char> BlockFile::add_block(std::uint32_t stream, std::size_t least_size) {
  const std::size_t size = (least_size + page_size() - 1) / page_size() * page_size();
  if (!may_grow_by(size)) return {};
  const auto offset = static_cast<off_t>(size_);
  // So would writing to a mapped page for which the disk has no room.
  int error = EINTR;
  while (error == EINTR) error = ::posix_fallocate(descriptor_, offset, static_cast<off_t>(size));
  void* const block =
      error == 0 ? ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, offset) : MAP_FAILED;
  if (block == MAP_FAILED) {
    failure_ = std::strerror(error == 0 ? errno : error);
    return {};
  }
#ifdef MADV_POPULATE_WRITE
  ::madvise(block, size, MADV_POPULATE_WRITE);  // cheaper than a fault for each page
#endif
  const layout::BlockHeader header{.stream = stream, .size = static_cast<std::uint32_t>(size)};
  std::memcpy(block, &header, sizeof header);
  size_ += size;
  is_closed_ = false;
  return {static_cast<char*>(block), size};
}

void BlockFile::add_closing_mark() {
  const layout::BlockHeader header{.stream = layout::closing_stream, .size = static_cast<std::uint32_t>(page_size())};
  if (is_closed_ || !may_grow_by(sizeof header)) return;
  is_closed_ = ::pwrite(descriptor_, &header, sizeof header, static_cast<off_t>(size_)) == sizeof header;
  size_ += is_closed_ ? header.size : 0;
}

bool BlockFile::claim_complaint(std::uint64_t rank) const {
  const int marker = create_new(folder_ + "/." + run_ + ".stopped");
  if (marker < 0) return errno != EEXIST && rank == 0;
  ::close(marker);
  return true;
}

}  // namespace ranksight::probe
