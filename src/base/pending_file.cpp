#include "base/pending_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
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

}  // namespace

PendingFile::PendingFile(const std::string& path, const std::string& label, Kind kind)
    : kind_(kind),
      path_(kind == Kind::output ? link_target(path) : path),
      interim_{interim_path_for(path_)},
      file_(create(label)) {}

// NFS and Lustre have no nameless files.
File PendingFile::create(const std::string& label) {
  const bool is_output = kind_ == Kind::output;
  // What may not be written to is not replaced either.
  const File old(is_output ? ::open(path_.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC) : -1, label);
  if (is_output && old.descriptor() < 0 && errno != ENOENT) refuse_to_write(label);
  const mode_t mode = is_output && old.descriptor() < 0 ? 0666 : 0600;
  File nameless(::open(folder_of(interim_.path()).c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, mode), label);
  if (nameless.descriptor() >= 0) return nameless;
  File named(::open(interim_.path().c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode), label);
  if (named.descriptor() < 0) refuse_to_write(label);
  interim_.set_exists(true);
  return named;
}

const std::string& PendingFile::interim_path() {
  const std::string self = fmt::format("/proc/self/fd/{}", file_.descriptor());
  if (!interim_.exists() && ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, interim_.path().c_str(), AT_SYMLINK_FOLLOW) != 0)
    refuse_to_write(file_.label());
  interim_.set_exists(true);
  return interim_.path();
}

void PendingFile::commit() {
  file_.synchronise();  // only then does a network file system tell of a full disk
  refuse_changed_files();
  take_place();
  file_.synchronise();
}

// The old file may be in a folder that cannot be written, belong to another user, or be a mount point.
void PendingFile::take_place() {
  const bool inherits = kind_ == Kind::output && is_writable(path_);
  const bool can_stand_in =
      !inherits || (folder_of(interim_.path()) == folder_of(path_) && copy_permissions(path_, file_));
  if (can_stand_in && std::rename(interim_path().c_str(), path_.c_str()) == 0) {
    interim_.set_exists(false);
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
