#include "base/workspace.hpp"

#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ranksight {
namespace {

bool is_memory(const std::string& folder) {
  struct statfs status{};
  return ::statfs(folder.c_str(), &status) == 0 && (status.f_type == TMPFS_MAGIC || status.f_type == RAMFS_MAGIC);
}

// Not under the home folder, whose quota is small on clusters. What is moved out of memory should go to a disk.
std::string temporary_cache() {
  const std::string_view named = environment("TMPDIR");
  std::string folder(named.empty() ? "/tmp" : named);
  if (is_memory(folder) && !is_memory("/var/tmp") && ::access("/var/tmp", W_OK) == 0) folder = "/var/tmp";
  return fmt::format("{}/ranksight-{}", folder, ::geteuid());
}

// Anyone can make a name in the temporary folder before we do.
bool is_private(const std::string& folder) {
  struct stat status{};
  return ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

std::string Workspace::cache_path() const {
  if (!cache_option.empty()) return cache_option;
  if (const std::string_view own = environment("RANKSIGHT_CACHE"); !own.empty()) return std::string(own);
  if (const std::string_view shared = environment("XDG_CACHE_HOME"); !shared.empty()) {
    return fmt::format("{}/ranksight", shared);
  }
  return temporary_cache();
}

std::string Workspace::cache_folder() const {
  std::string folder = cache_path();
  const auto unusable = [&](std::string_view cause) {
    return Error(fmt::format("the cache folder {} cannot be used: {}. Name another with --cache DIR.", folder, cause));
  };
  std::error_code failure;
  if (std::filesystem::create_directories(folder, failure)) ::chmod(folder.c_str(), S_IRWXU);
  if (failure) throw unusable(failure.message());
  if (folder == temporary_cache() && !is_private(folder)) throw unusable("it is not private to you");
  return folder;
}

File Workspace::scratch_file() const {
  const std::string folder = cache_folder();
  return File::unnamed(folder, fmt::format("in the cache folder {} (name another with --cache DIR)", folder));
}

std::uint64_t SpillFile::append(std::string_view bytes) {
  {
    const std::scoped_lock lock(opening_);
    if (!file_) file_ = workspace_.scratch_file();
  }
  const std::uint64_t offset = size_.fetch_add(bytes.size());
  file_->write_at(offset, bytes);
  return offset;
}

void SpillFile::read(std::uint64_t offset, std::span<char> into) const {
  if (file_->read_at(offset, into) != into.size()) throw Error(fmt::format("data was lost {}.", file_->label()));
}

}  // namespace ranksight
