#pragma once

#include <cstdint>
#include <string>

namespace ranksight {

// Tells whether a file has changed. One that is not there has a state too, so its coming and its going both show.
struct FileState {
  std::string path;
  std::uint64_t hash = 0;

  static FileState of(const std::string& path);

  bool is_current() const { return of(path).hash == hash; }
};

}  // namespace ranksight
