#include "read/nsight/file_system.hpp"

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"

namespace ranksight::nsight {
namespace {

struct OpenFile {
  sqlite3_file base;
  int descriptor;
};

int descriptor_of(sqlite3_file* file) { return reinterpret_cast<OpenFile*>(file)->descriptor; }

int read_part(sqlite3_file* file, void* into, int size, sqlite3_int64 offset) {
  const ssize_t got = ::pread(descriptor_of(file), into, static_cast<std::size_t>(size), offset);
  if (got < 0) return SQLITE_IOERR_READ;
  std::fill_n(static_cast<char*>(into) + got, size - got, '\0');
  return got == size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

int tell_size(sqlite3_file* file, sqlite3_int64* size) {
  struct stat status{};
  if (::fstat(descriptor_of(file), &status) != 0) return SQLITE_IOERR_FSTAT;
  *size = status.st_size;
  return SQLITE_OK;
}

template <int Result>
constexpr auto always = [](auto... /*arguments*/) { return Result; };

sqlite3_io_methods reading_methods() {
  sqlite3_io_methods methods{};
  methods.iVersion = 1;
  methods.xRead = read_part;
  methods.xFileSize = tell_size;
  methods.xDeviceCharacteristics = always<SQLITE_IOCAP_IMMUTABLE>;
  methods.xWrite = always<SQLITE_READONLY>;
  methods.xTruncate = always<SQLITE_READONLY>;
  methods.xFileControl = always<SQLITE_NOTFOUND>;
  methods.xClose = always<SQLITE_OK>;
  methods.xSync = always<SQLITE_OK>;
  methods.xLock = always<SQLITE_OK>;
  methods.xUnlock = always<SQLITE_OK>;
  return methods;
}

int open_descriptor(sqlite3_vfs* /*system*/, const char* path, sqlite3_file* file, int flags, int* granted) {
  static const sqlite3_io_methods methods = reading_methods();
  const bool is_database = (static_cast<unsigned>(flags) & unsigned{SQLITE_OPEN_MAIN_DB}) != 0;
  const std::optional<int> descriptor = path && is_database ? parse_integer<int>(path) : std::nullopt;
  *reinterpret_cast<OpenFile*>(file) = {{descriptor ? &methods : nullptr}, descriptor.value_or(-1)};
  if (granted) *granted = SQLITE_OPEN_READONLY;
  return descriptor ? SQLITE_OK : SQLITE_CANTOPEN;
}

sqlite3_vfs reading_system() {
  sqlite3_vfs system = *::sqlite3_vfs_find(nullptr);
  system.zName = "ranksight-descriptor";
  system.szOsFile = sizeof(OpenFile);
  system.xOpen = open_descriptor;
  system.xDelete = always<SQLITE_READONLY>;
  system.xAccess = [](sqlite3_vfs*, const char*, int, int* exists) {
    *exists = 0;
    return SQLITE_OK;
  };
  system.xFullPathname = [](sqlite3_vfs*, const char* path, int room, char* full) {
    ::sqlite3_snprintf(room, full, "%s", path);
    return SQLITE_OK;
  };
  return system;
}

}  // namespace

const char* descriptor_file_system() {
  static sqlite3_vfs system = reading_system();
  [[maybe_unused]] static const int registered = ::sqlite3_vfs_register(&system, 0);
  return system.zName;
}

}  // namespace ranksight::nsight
