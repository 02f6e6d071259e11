#include "base/pending_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <random>

#include "base/error.hpp"
#include "base/file_watch.hpp"
#include "base/integers.hpp"
#include "base/replacing.hpp"

namespace ranksight {
namespace {

bool is_writable(const std::string& path) { return ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0; }

// Beside the file, unless only that can be written and its folder cannot.
std::string interim_path_for(const std::string& path) {
  const bool is_beside = is_writable(folder_of(path)) || !is_writable(path);
  std::random_device random;
  return fmt::format("{}{}{:016x}",
                     is_beside ? folder_of(path) : (std::filesystem::temp_directory_path() / "").string(),
                     PendingFile::prefix, pack(random(), random()));
}

// Tells a file from those that other hosts have at the same path.
std::string identity_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {}.{}", status.st_dev, status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

// Whether all now have the leader's file, which needs no name for that.
bool share_on_one_host(File& file, Team& team) {
  if (team.is_alone()) return file.descriptor() >= 0;
  std::string way = fmt::format("/proc/{}/fd/{}", ::getpid(), file.descriptor());
  std::string identity = identity_of(way);
  team.broadcast(way);
  team.broadcast(identity);
  if (!team.leads() && !identity.empty() && identity_of(way) == identity)
    file = File(::open(way.c_str(), O_RDWR | O_CLOEXEC), file.label());
  return !team.any(file.descriptor() < 0);
}

}  // namespace

PendingFile::PendingFile(const std::string& path, const std::string& label, Team& team, Kind kind)
    : team_(team),
      kind_(kind),
      path_(kind == Kind::output ? link_target(path) : path),
      interim_{interim_path_for(path_)},
      file_(create(label)) {}

PendingFile::InterimName::~InterimName() {
  if (exists) ::unlink(path.c_str());
}

// NFS and Lustre have no nameless files.
File PendingFile::create(const std::string& label) {
  const bool is_output = kind_ == Kind::output;
  // What may not be written to is not replaced either.
  const File old(is_output && team_.leads() ? ::open(path_.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC) : -1, label);
  if (is_output && team_.leads() && old.descriptor() < 0 && errno != ENOENT) refuse_to_write(label);
  const mode_t mode = is_output && old.descriptor() < 0 ? 0666 : 0600;
  const std::string folder = folder_of(interim_.path);
  File nameless(team_.leads() ? ::open(folder.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, mode) : -1, label);
  if (share_on_one_host(nameless, team_)) return nameless;
  team_.broadcast(interim_.path);
  File file(team_.leads() ? ::open(interim_.path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode) : -1, label);
  if (team_.leads() && file.descriptor() < 0) refuse_to_write(label);
  interim_.exists = team_.leads();
  team_.wait_for_all();
  if (!team_.leads()) file = join(label);
  team_.wait_for_all();
  interim_.exists = true;
  return file;
}

File PendingFile::join(const std::string& label) const {
  File file(::open(interim_.path.c_str(), O_RDWR | O_CLOEXEC), label);
  if (file.descriptor() < 0) {
    throw Error(
        fmt::format("process {} cannot open the index being made in {}: {}. Every node must see that folder; name a "
                    "shared one with --cache DIR or -o.",
                    team_.index(), folder_of(interim_.path), last_system_error()));
  }
  return file;
}

const std::string& PendingFile::interim_path() {
  const std::string self = fmt::format("/proc/self/fd/{}", file_.descriptor());
  if (!interim_.exists && ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, interim_.path.c_str(), AT_SYMLINK_FOLLOW) != 0)
    refuse_to_write(file_.label());
  interim_.exists = true;
  return interim_.path;
}

void PendingFile::commit() {
  file_.synchronise();  // only then does a network file system tell of a full disk
  refuse_changed_files();
  team_.wait_for_all();
  if (team_.leads()) take_place();
  team_.wait_for_all();
  if (!team_.leads()) interim_.exists = false;
  file_.synchronise();
}

// The old file may be in a folder that cannot be written, belong to another user, or be a mount point.
void PendingFile::take_place() {
  const bool inherits = kind_ == Kind::output && is_writable(path_);
  const bool can_stand_in =
      !inherits || (folder_of(interim_.path) == folder_of(path_) && copy_permissions(path_, file_));
  if (can_stand_in && std::rename(interim_path().c_str(), path_.c_str()) == 0) {
    interim_.exists = false;
    return;
  }
  if (!inherits) refuse_to_write(file_.label());
  file_.synchronise();
  overwrite_in_place(path_, file_);
}

bool names_a_stream(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path, ignored) ||
         (std::filesystem::is_regular_file(path, ignored) && std::filesystem::is_symlink(link_target(path), ignored));
}

}  // namespace ranksight
