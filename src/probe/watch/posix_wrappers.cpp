#include <fcntl.h>
#include <sys/uio.h>

#include "probe/watch/file_call.hpp"
#include "probe/watch/file_numbers.hpp"
#include "probe/watch/real.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming): lists of parameters, and the library's names
namespace ranksight::probe {

#define TRANSFER_WRAPPER(symbol, name, parameters, arguments)               \
  RANKSIGHT_WRAPPER(ssize_t, symbol, parameters) {                          \
    FileCall call(name);                                                    \
    const ssize_t size = (*real_##symbol)arguments;                         \
    call.end(file, static_cast<std::uint64_t>(std::max<ssize_t>(size, 0))); \
    return size;                                                            \
  }

TRANSFER_WRAPPER(read, "read", (int file, void* data, size_t count), (file, data, count))
TRANSFER_WRAPPER(write, "write", (int file, const void* data, size_t count), (file, data, count))
TRANSFER_WRAPPER(readv, "readv", (int file, const iovec* parts, int count), (file, parts, count))
TRANSFER_WRAPPER(writev, "writev", (int file, const iovec* parts, int count), (file, parts, count))
TRANSFER_WRAPPER(__read_chk, "read", (int file, void* data, size_t count, size_t room), (file, data, count, room))

#define POSITIONED_WRAPPERS(suffix)                                                                                 \
  TRANSFER_WRAPPER(pread##suffix, "pread", (int file, void* data, size_t count, off_t at), (file, data, count, at)) \
  TRANSFER_WRAPPER(pwrite##suffix, "pwrite", (int file, const void* data, size_t count, off_t at),                  \
                   (file, data, count, at))                                                                         \
  TRANSFER_WRAPPER(preadv##suffix, "preadv", (int file, const iovec* parts, int count, off_t at),                   \
                   (file, parts, count, at))                                                                        \
  TRANSFER_WRAPPER(pwritev##suffix, "pwritev", (int file, const iovec* parts, int count, off_t at),                 \
                   (file, parts, count, at))                                                                        \
  TRANSFER_WRAPPER(__pread##suffix##_chk, "pread", (int file, void* data, size_t count, off_t at, size_t room),     \
                   (file, data, count, at, room))

POSITIONED_WRAPPERS()
POSITIONED_WRAPPERS(64)

#define SYNC_WRAPPER(name)                   \
  RANKSIGHT_WRAPPER(int, name, (int file)) { \
    FileCall call(#name);                    \
    const int result = (*real_##name)(file); \
    call.end(file);                          \
    return result;                           \
  }

SYNC_WRAPPER(fsync)
SYNC_WRAPPER(fdatasync)

// The mode is passed on whether or not there is one, as Linux's calling conventions allow.
#define OPEN_WRAPPER(symbol, parameters, arguments)                           \
  RANKSIGHT_WRAPPER(int, symbol, parameters) {                                \
    FileCall call("open");                                                    \
    const int file = (*real_##symbol)arguments;                               \
    (flags & O_DIRECTORY) != 0 ? forget_descriptor(file) : call.opened(file); \
    return file;                                                              \
  }

#define OPEN_WRAPPERS(suffix)                                                                                       \
  OPEN_WRAPPER(open##suffix, (const char* path, int flags, mode_t mode), (path, flags, mode))                       \
  OPEN_WRAPPER(openat##suffix, (int folder, const char* path, int flags, mode_t mode), (folder, path, flags, mode)) \
  OPEN_WRAPPER(__open##suffix##_2, (const char* path, int flags), (path, flags))

OPEN_WRAPPERS()
OPEN_WRAPPERS(64)

RANKSIGHT_WRAPPER(int, close, (int file)) {
  FileCall call("close");
  call.closes(file);
  const int result = (*real_close)(file);
  call.end(file);
  return result;
}

RANKSIGHT_WRAPPER(int, dup2, (int file, int copy)) {
  forget_descriptor(copy);
  return (*real_dup2)(file, copy);
}

}  // namespace ranksight::probe
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)
