#include "probe/journal/block_file.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "probe/journal/modules.hpp"
#include "probe/journal/system.hpp"
#include "probe/layout.hpp"

namespace ranksight::probe {
namespace {

std::size_t page_size() { return static_cast<std::size_t>(::getpagesize()); }

int create_new(const std::string& path) { return system::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL); }

// Not `strerror`, which may load a translation.
const char* text_of_error(int error) {
#if __GLIBC_PREREQ(2, 32)
  return ::strerrordesc_np(error);
#else
  // Nor `sys_errlist`, which a program on a newer system could not link.
  constexpr auto texts = std::to_array<std::pair<int, const char*>>({{EACCES, "Permission denied"},
                                                                     {EDQUOT, "Disk quota exceeded"},
                                                                     {EFBIG, "File too large"},
                                                                     {EIO, "Input/output error"},
                                                                     {EMFILE, "Too many open files"},
                                                                     {ENOENT, "No such file or directory"},
                                                                     {ENOMEM, "Cannot allocate memory"},
                                                                     {ENOSPC, "No space left on device"},
                                                                     {ENOTDIR, "Not a directory"},
                                                                     {EPERM, "Operation not permitted"},
                                                                     {EROFS, "Read-only file system"},
                                                                     {ESTALE, "Stale file handle"}});
  const auto* const found = std::ranges::find(texts, error, &std::pair<int, const char*>::first);
  return found == texts.end() ? "The file system has refused" : found->second;
#endif
}

// Returns why the last of them could not be made, or 0.
int make_folders(const std::string& path) {
  if (::mkdir(path.c_str(), 0777) == 0 || errno == EEXIST) return 0;
  const std::size_t slash = path.rfind('/');
  if (errno != ENOENT || slash == 0 || slash == std::string::npos) return errno;
  if (const int error = make_folders(path.substr(0, slash)); error != 0) return error;
  return ::mkdir(path.c_str(), 0777) == 0 || errno == EEXIST ? 0 : errno;
}

}  // namespace

void Block::seal(const char* used) const {
  const auto& header = *reinterpret_cast<const layout::BlockHeader*>(bytes.data());
  auto* const seal = reinterpret_cast<layout::Seal*>(bytes.data() + sizeof header);
  const auto& turn = *reinterpret_cast<const layout::Turn*>(seal + 1);
  std::atomic_ref(*seal).store(layout::seal_of(header, turn.nth, {bytes.data() + layout::records_offset, used}));
}

Home Home::of(Launch launch) {
  Home home{std::move(launch), setting("RANKSIGHT_OUTPUT"), real_path(".")};
  if (!home.folder.empty() && !home.folder.starts_with('/')) home.folder = home.working_folder + "/" + home.folder;
  return home;
}

// A program that has closed its standard output must not find this file in its place, and scripts have uses of their
// own for low and round numbers.
BlockFile::BlockFile(const Home& home) {
  const int file = claim_name(home);
  if (file < 0) return;
  for (const int least : {937, 237, STDERR_FILENO + 1}) {
    if (descriptor_ < 0) descriptor_ = static_cast<int>(::syscall(SYS_fcntl, file, F_DUPFD_CLOEXEC, least));
  }
  if (descriptor_ < 0) failure_ = text_of_error(errno);
  identity_ = system::identity_of(file);
  system::close(file);
}

// Makes an empty file, and returns its descriptor.
int BlockFile::claim_name(const Home& home) {
  const Launch& launch = home.launch;
  const int most_plain_processes = (launch.is_launched ? 4 : 32) * (1 + home.refusals);
  for (int turn = 1;; ++turn) {
    run_ = turn == 1 || home.is_plain ? launch.run : launch.run + "." + std::to_string(turn);
    folder_ = home.folder.empty() ? home.working_folder + "/ranksight-run-" + run_ : home.folder;
    const int unmade = make_folders(folder_);
    path_ = folder_ + "/" + run_ + (home.is_plain ? "-process" + std::to_string(turn) : "") + "-rank" +
            std::to_string(launch.rank) + ".rsrec";
    const int file = create_new(path_);
    if (file < 0 && errno == EEXIST && (!home.is_plain || turn < most_plain_processes)) continue;
    if (file < 0) failure_ = text_of_error(errno == ENOENT && unmade != 0 ? unmade : errno);
    return file;
  }
}

void BlockFile::move_to(const Home& home) {
  if (descriptor_ < 0) return;
  const std::string old_path = path_;
  const std::string old_folder = folder_;
  const int placeholder = claim_name(home);
  if (placeholder < 0) return;
  system::close(placeholder);
  std::rename(old_path.c_str(), path_.c_str());
  if (old_folder != folder_) ::rmdir(old_folder.c_str());
}

bool BlockFile::is_still_open() {
  if (failure_.empty() && system::identity_of(descriptor_) != identity_) failure_ = "the program has closed its file";
  return failure_.empty();
}

// Writing past `ulimit -f` would raise a signal that ends the job.
bool BlockFile::may_grow_by(std::size_t bytes) {
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && size_ + bytes > limit.rlim_cur) failure_ = text_of_error(EFBIG);
  return is_still_open();
}

// So would writing to a mapped page for which the disk has no room.
Room BlockFile::grow_by(std::size_t least_size) {
  const Room room{size_, (least_size + page_size() - 1) / page_size() * page_size()};
  if (!may_grow_by(room.size)) return {};
  int error = EINTR;
  while (error == EINTR)
    error = ::posix_fallocate(descriptor_, static_cast<off_t>(size_), static_cast<off_t>(room.size));
  if (error != 0) {
    failure_ = text_of_error(error);
    return {};
  }
  size_ += room.size;
  is_closed_ = false;
  return room;
}

std::uint64_t BlockFile::unused_bytes() const {
  std::uint64_t bytes = 0;
  for (const Room& room : unused_) bytes += room.size;
  return bytes;
}

bool BlockFile::has_unused_room(std::size_t least_size) const {
  return std::ranges::any_of(unused_, [&](const Room& room) { return room.size >= least_size; });
}

Block BlockFile::add_block(std::uint32_t stream, std::uint64_t nth, std::size_t least_size, std::size_t usual_size) {
  // The latest is likeliest to be in the processor's cache.
  auto unused = std::ranges::find(unused_.rbegin(), unused_.rend(), std::max(least_size, usual_size), &Room::size);
  if (unused == unused_.rend()) {
    unused = std::ranges::find_if(unused_.rbegin(), unused_.rend(),
                                  [&](const Room& room) { return room.size >= least_size; });
  }
  const bool is_fresh = unused == unused_.rend() || !is_still_open();
  Block block{is_fresh ? grow_by(std::max(least_size, usual_size)) : *unused};
  if (block.room.size == 0) return {};
  if (!is_fresh) unused_.erase(std::prev(unused.base()));
  block.bytes = system::map(block.room.size, descriptor_, block.room.offset);
  if (block.bytes.empty()) {
    failure_ = text_of_error(errno);
    return {};
  }
#ifdef MADV_POPULATE_WRITE
  ::syscall(SYS_madvise, block.bytes.data(), block.bytes.size(), MADV_POPULATE_WRITE);  // cheaper than many faults
#endif
  const layout::BlockHeader header{.stream = stream, .size = static_cast<std::uint32_t>(block.room.size)};
  if (!is_fresh) std::ranges::fill(block.bytes.subspan(sizeof header), 0);
  std::memcpy(block.bytes.data() + sizeof header + sizeof(layout::Seal), &nth, sizeof nth);
  std::atomic_thread_fence(std::memory_order_release);
  std::memcpy(block.bytes.data(), &header, sizeof header);
  return block;
}

void BlockFile::release(const Room& room) {
  const layout::BlockHeader header{.stream = layout::unused_stream, .size = static_cast<std::uint32_t>(room.size)};
  if (system::write_at(descriptor_, room.offset, &header, sizeof header)) unused_.push_back(room);
}

std::string_view BlockFile::records_in(const Room& room, std::string& bytes) const {
  bytes.resize(std::max(bytes.size(), room.size));
  const std::string_view all = system::read_at(descriptor_, room.offset, {bytes.data(), room.size});
  layout::Seal seal;
  std::memcpy(&seal, bytes.data() + sizeof(layout::BlockHeader), sizeof seal);
  const bool is_whole = seal.used >= layout::records_offset && seal.used <= all.size();
  return is_whole ? all.substr(layout::records_offset, seal.used - layout::records_offset) : std::string_view();
}

void BlockFile::add_closing_mark() {
  const layout::BlockHeader header{.stream = layout::closing_stream, .size = static_cast<std::uint32_t>(page_size())};
  if (is_closed_ || !may_grow_by(sizeof header)) return;
  is_closed_ = system::write_at(descriptor_, size_, &header, sizeof header);
  size_ += is_closed_ ? header.size : 0;
}

bool BlockFile::claim_complaint(std::uint64_t rank) const {
  const int marker = create_new(folder_ + "/." + run_ + ".stopped");
  if (marker < 0) return errno != EEXIST && rank == 0;
  system::close(marker);
  return true;
}

}  // namespace ranksight::probe
