#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/file.hpp"

namespace ranksight {

class Team;

// What a command may use: memory, the cache folder for what does not fit, and other processes.
struct Workspace {
  std::uint64_t memory = std::uint64_t{2} << 30U;
  std::string cache_option{};  // empty for the default folder
  Team* team = nullptr;        // only carried here; see team_of

  Workspace without_team() const { return {memory, cache_option}; }

  // Where the cache is, whether or not it exists yet.
  std::string cache_path() const;

  // The same, created and private to this user.
  std::string cache_folder() const;

  // A file in the cache folder that vanishes with the process.
  File scratch_file() const;
};

// Bytes set aside on disk, by any thread. The file is made on first use.
class SpillFile {
 public:
  explicit SpillFile(const Workspace& workspace) : workspace_(workspace) {}

  // Where the bytes were put.
  std::uint64_t append(std::string_view bytes);
  void read(std::uint64_t offset, std::span<char> into) const;

 private:
  const Workspace& workspace_;
  std::mutex opening_;
  std::optional<File> file_;
  std::atomic<std::uint64_t> size_ = 0;
};

}  // namespace ranksight
