#include "base/pending_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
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

PendingFile::PendingFile(std::string path, const std::string& label, Team& team)
    : team_(team), path_(std::move(path)), interim_{interim_path_for(path_)}, file_(create(label)) {}

PendingFile::InterimName::~InterimName() {
  if (exists) ::unlink(path.c_str());
}

// NFS and Lustre have no nameless files.
File PendingFile::create(const std::string& label) {
  File nameless(team_.leads() ? ::open(folder_of(path_).c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0666) : -1, label);
  if (share_on_one_host(nameless, team_)) return nameless;
  team_.broadcast(interim_.path);
  File file(team_.leads() ? ::open(interim_.path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1, label);
  if (team_.leads() && file.descriptor() < 0) fail(label);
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
                    team_.index(), folder_of(path_), last_system_error()));
  }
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
