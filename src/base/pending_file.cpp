#include "base/pending_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <random>

#include "base/error.hpp"
#include "base/integers.hpp"

namespace ranksight {
namespace {

// With its last slash.
std::string folder_of(const std::string& path) {
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  return folder.empty() ? "./" : folder;
}

std::string interim_path_for(const std::string& path) {
  std::random_device random;
  return fmt::format("{}{}{:016x}", folder_of(path), PendingFile::prefix, pack(random(), random()));
}

}  // namespace

PendingFile::PendingFile(std::string path, const std::string& label)
    : path_(std::move(path)), interim_path_(interim_path_for(path_)), file_(create(label)) {}

PendingFile::~PendingFile() {
  if (has_interim_name_) ::unlink(interim_path_.c_str());
}

// NFS and Lustre have no nameless files.
File PendingFile::create(const std::string& label) {
  int descriptor = ::open(folder_of(path_).c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0666);
  has_interim_name_ = descriptor < 0;
  if (has_interim_name_) descriptor = ::open(interim_path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) fail(label);
  return {descriptor, label};
}

void PendingFile::commit() {
  // Network file systems tell of a full disk only when a descriptor is closed.
  if (::close(::dup(file_.descriptor())) != 0) fail(file_.label());
  if (!has_interim_name_) {
    const std::string self = fmt::format("/proc/self/fd/{}", file_.descriptor());
    if (::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, interim_path_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail(file_.label());
    has_interim_name_ = true;
  }
  if (std::rename(interim_path_.c_str(), path_.c_str()) != 0) fail(file_.label());
  has_interim_name_ = false;
}

void PendingFile::fail(const std::string& label) {
  throw Error(fmt::format("cannot write {}: {}.", label, last_system_error()));
}

}  // namespace ranksight
