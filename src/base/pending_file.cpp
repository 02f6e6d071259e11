#include "base/pending_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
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

PendingFile::PendingFile(std::string path, const std::string& label, Team& team)
    : team_(team),
      path_(std::move(path)),
      interim_{interim_path_for(path_)},
      file_(team.leads() ? create(label) : join(label)) {}

PendingFile::InterimName::~InterimName() {
  if (exists) ::unlink(path.c_str());
}

// NFS and Lustre have no nameless files.
File PendingFile::create(const std::string& label) {
  int descriptor = !team_.is_alone() ? -1 : ::open(folder_of(path_).c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0666);
  interim_.exists = descriptor < 0;
  if (interim_.exists) descriptor = ::open(interim_.path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) fail(label);
  team_.broadcast(interim_.path);
  team_.wait_for_all();
  return {descriptor, label};
}

File PendingFile::join(const std::string& label) {
  team_.broadcast(interim_.path);
  File file(::open(interim_.path.c_str(), O_RDWR | O_CLOEXEC), label);
  if (file.descriptor() < 0) {
    throw Error(
        fmt::format("process {} cannot open the index being made in {}: {}. Every node must see that folder; name a "
                    "shared one with --cache DIR or -o.",
                    team_.index(), folder_of(path_), last_system_error()));
  }
  team_.wait_for_all();
  interim_.exists = true;
  return file;
}

void PendingFile::commit() {
  file_.synchronise();  // only then does a network file system tell of a full disk
  if (team_.leads()) take_name();
  team_.wait_for_all();
  interim_.exists = false;
  if (!team_.leads()) file_.synchronise();
}

void PendingFile::take_name() {
  if (!interim_.exists) {
    const std::string self = fmt::format("/proc/self/fd/{}", file_.descriptor());
    if (::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, interim_.path.c_str(), AT_SYMLINK_FOLLOW) != 0) fail(file_.label());
    interim_.exists = true;
  }
  if (std::rename(interim_.path.c_str(), path_.c_str()) != 0) fail(file_.label());
}

void PendingFile::fail(const std::string& label) {
  throw Error(fmt::format("cannot write {}: {}.", label, last_system_error()));
}

}  // namespace ranksight
