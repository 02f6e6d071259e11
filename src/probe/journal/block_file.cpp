#include "probe/journal/block_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "probe/journal/modules.hpp"
#include "probe/layout.hpp"

namespace ranksight::probe {
namespace {

std::size_t page_size() { return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)); }

int create_new(const std::string& path) { return ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666); }

// Returns why the last of them could not be made, or 0.
int make_folders(const std::string& path) {
  if (::mkdir(path.c_str(), 0777) == 0 || errno == EEXIST) return 0;
  const std::size_t slash = path.rfind('/');
  if (errno != ENOENT || slash == 0 || slash == std::string::npos) return errno;
  if (const int error = make_folders(path.substr(0, slash)); error != 0) return error;
  return ::mkdir(path.c_str(), 0777) == 0 || errno == EEXIST ? 0 : errno;
}

std::pair<dev_t, ino_t> identity_of(int descriptor) {
  struct stat status{};
  ::fstat(descriptor, &status);
  return {status.st_dev, status.st_ino};
}

}  // namespace

// A program that has closed its standard output must not find this file in its place.
BlockFile::BlockFile(const Launch& launch) {
  const int file = claim_name(launch);
  if (file < 0) return;
  descriptor_ = ::fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (descriptor_ < 0) failure_ = std::strerror(errno);
  identity_ = identity_of(file);
  ::close(file);
}

// Makes an empty file, and returns its descriptor.
int BlockFile::claim_name(const Launch& launch) {
  const std::string asked = setting("RANKSIGHT_OUTPUT");
  for (int turn = 1;; ++turn) {
    run_ = turn == 1 ? launch.run : launch.run + "." + std::to_string(turn);
    folder_ = asked.empty() ? "ranksight-run-" + run_ : asked;
    if (!folder_.starts_with('/')) folder_ = real_path(".") + "/" + folder_;
    const int unmade = make_folders(folder_);
    path_ = folder_ + "/" + run_ + "-rank" + std::to_string(launch.rank) + ".rsrec";
    const int file = create_new(path_);
    if (file < 0 && errno == EEXIST) continue;
    if (file < 0) failure_ = std::strerror(errno == ENOENT && unmade != 0 ? unmade : errno);
    return file;
  }
}

void BlockFile::move_to(const Launch& launch) {
  if (descriptor_ < 0) return;
  const std::string old_path = path_;
  const std::string old_folder = folder_;
  const int placeholder = claim_name(launch);
  if (placeholder < 0) return;
  ::close(placeholder);
  std::rename(old_path.c_str(), path_.c_str());
  if (old_folder != folder_) ::rmdir(old_folder.c_str());
}

bool BlockFile::may_grow_by(std::size_t bytes) {
  // Writing past `ulimit -f` would raise a signal that ends the job.
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && size_ + bytes > limit.rlim_cur) failure_ = std::strerror(EFBIG);
  // The descriptor's number may belong to one of the program's own files by now.
  if (failure_.empty() && identity_of(descriptor_) != identity_) failure_ = "the program has closed its file";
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
