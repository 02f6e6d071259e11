#include "team/shared_pending_file.hpp"
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include "base/error.hpp"
#include "base/replacing.hpp"

namespace ranksight {
namespace {

// Tells a file from those that other hosts have at the same path.
std::string identity_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {}.{}", status.st_dev, status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace

SharedPendingFile::SharedPendingFile(const std::string& path, const std::string& label, Team& team,
                                     PendingFile::Kind kind)
    : team_(team) {
  if (team.leads()) leaders_.emplace(path, label, kind);
  if (team.is_alone()) return;
  if (team.any(leaders_ && leaders_->has_name()) || !join_on_one_host(label)) join_by_name(label);
}

// The file needs no name for this. False unless all now have it.
bool SharedPendingFile::join_on_one_host(const std::string& label) {
  std::string way = leaders_ ? fmt::format("/proc/{}/fd/{}", ::getpid(), file().descriptor()) : "";
  std::string identity = identity_of(way);
  team_.broadcast(way);
  team_.broadcast(identity);
  if (!leaders_) {
    const bool is_here = !identity.empty() && identity_of(way) == identity;
    joined_.emplace(is_here ? ::open(way.c_str(), O_RDWR | O_CLOEXEC) : -1, label);
  }
  return !team_.any(file().descriptor() < 0);
}

void SharedPendingFile::join_by_name(const std::string& label) {
  std::string path = leaders_ ? leaders_->interim_path() : "";
  team_.broadcast(path);
  if (!leaders_ && joined_.emplace(::open(path.c_str(), O_RDWR | O_CLOEXEC), label).descriptor() < 0) {
    throw Error(
        fmt::format("process {} cannot open the index being made in {}: {}. Every node must see that folder; name a "
                    "shared one with --cache DIR or -o.",
                    team_.index(), folder_of(path), last_system_error()));
  }
  team_.wait_for_all();
  if (!leaders_) name_.emplace(path).set_exists(true);
}

void SharedPendingFile::commit() {
  if (joined_) joined_->synchronise();
  team_.wait_for_all();
  if (leaders_) leaders_->commit();
  team_.wait_for_all();
  if (name_) name_->set_exists(false);
  if (joined_) joined_->synchronise();
}

}  // namespace ranksight
