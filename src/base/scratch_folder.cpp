#include "base/scratch_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"

namespace ranksight {
namespace {

constexpr std::string_view scratch_folder_prefix = ".unpacked-";

// A batch system may kill a cleaner together with its process.
void remove_abandoned_folders(const std::string& cache) {
  namespace fs = std::filesystem;
  const fs::file_time_type long_ago = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache, ignored)) {
    if (entry.path().filename().string().starts_with(scratch_folder_prefix) &&
        entry.last_write_time(ignored) < long_ago) {
      fs::remove_all(entry.path(), ignored);
    }
  }
}

}  // namespace

ScratchFolder::ScratchFolder(const Workspace& workspace) {
  const std::string cache = workspace.cache_folder();
  remove_abandoned_folders(cache);
  place_ = fmt::format("in the cache folder {} (name another with --cache DIR)", cache);
  path_ = std::filesystem::canonical(cache) / fmt::format("{}XXXXXX", scratch_folder_prefix);
  if (::mkdtemp(path_.data()) == nullptr) throw Error(fmt::format("cannot write {}: {}.", place_, last_system_error()));
  start_cleaner();
}

// Only another process can tidy up after SIGKILL. In a group of its own, it is spared a signal to ours.
void ScratchFolder::start_cleaner() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return;
  lifeline_ = ends[1];
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::array<std::string, 3> texts = {"/bin/sh", "-c", R"(trap '' HUP INT TERM; read -r _; command -p rm -rf "$0")"};
  const std::array<char*, 5> words = {texts[0].data(), texts[1].data(), texts[2].data(), path_.data(), nullptr};
  const std::array<char*, 1> no_variables = {nullptr};
  if (::posix_spawn(&cleaner_, words[0], &actions, &attributes, words.data(), no_variables.data()) != 0) cleaner_ = 0;
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(ends[0]);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  if (lifeline_ >= 0) ::close(lifeline_);
  if (cleaner_ != 0) ::waitpid(cleaner_, nullptr, 0);
}

File ScratchFolder::create(const std::string& relative, const std::string& what) const {
  const std::filesystem::path path = fmt::format("{}/{}", path_, relative);
  std::error_code ignored;  // opening tells the cause
  std::filesystem::create_directories(path.parent_path(), ignored);
  ::unlink(path.c_str());
  std::string label = fmt::format("{} {}", what, place_);
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) throw Error(fmt::format("cannot write {}: {}.", label, last_system_error()));
  return {descriptor, std::move(label)};
}

}  // namespace ranksight
