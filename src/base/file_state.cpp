#include "base/file_state.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "base/hash_map.hpp"

namespace ranksight {

FileState FileState::of(const std::string& path) {
  struct stat status{};
  ::stat(path.c_str(), &status);
  return {path, hash_bytes(fmt::format("{} {} {} {} {} {}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                                       status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec))};
}

}  // namespace ranksight
