// System calls that pass no other library. MPI and I/O tools put hooks on the usual functions, and those take locks,
// which a signal handler must not.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <span>
#include <string_view>

namespace ranksight::probe::system {

inline int open(const char* path, int flags) {
  return static_cast<int>(::syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666));
}

inline void close(int file) { ::syscall(SYS_close, file); }

// As much as there is.
inline std::string_view read_at(int file, std::uint64_t offset, std::span<char> room) {
  const long size = ::syscall(SYS_pread64, file, room.data(), room.size(), offset);
  return {room.data(), size < 0 ? 0 : static_cast<std::size_t>(size)};
}

inline bool write_at(int file, std::uint64_t offset, const void* bytes, std::size_t size) {
  return ::syscall(SYS_pwrite64, file, bytes, size, offset) == static_cast<long>(size);
}

// Empty on failure. Without a file, it is fresh memory.
inline std::span<char> map(std::size_t size, int file = -1, std::uint64_t offset = 0) {
  const int kind = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
  const long address = ::syscall(SYS_mmap, nullptr, size, PROT_READ | PROT_WRITE, kind, file, offset);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives it as a number
  return address == -1 ? std::span<char>() : std::span(reinterpret_cast<char*>(address), size);
}

inline void unmap(std::span<char> pages) { ::syscall(SYS_munmap, pages.data(), pages.size()); }

inline pid_t thread_id() { return static_cast<pid_t>(::syscall(SYS_gettid)); }

// Tells one open file from another.
inline std::pair<dev_t, ino_t> identity_of(int file) {
  struct stat status{};
  ::syscall(SYS_fstat, file, &status);
  return {status.st_dev, status.st_ino};
}

}  // namespace ranksight::probe::system
