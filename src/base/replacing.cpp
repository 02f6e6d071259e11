#include "base/replacing.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <filesystem>
#include <vector>

#include "base/error.hpp"

namespace ranksight {
namespace {

bool lies_in_proc(const std::string& path) {
  struct statfs system{};
  return ::statfs(folder_of(path).c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

void copy_bytes(const File& from, const File& to, std::uint64_t begin, std::uint64_t end) {
  std::vector<char> buffer(std::size_t{1} << 20U);
  for (std::uint64_t at = begin; at < end; at += buffer.size()) {
    const std::span part = std::span(buffer).first(std::min<std::uint64_t>(buffer.size(), end - at));
    to.write_at(at, {part.data(), from.read_at(at, part)});
  }
  if (::fsync(to.descriptor()) != 0) refuse_to_write(to.label());
}

void resize(const File& file, std::uint64_t size) {
  if (::ftruncate(file.descriptor(), static_cast<off_t>(size)) != 0) refuse_to_write(file.label());
}

}  // namespace

std::string folder_of(const std::string& path) {
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  return folder.empty() ? "./" : folder;
}

std::string link_target(const std::string& path) {
  // The system refuses a loop, and a link that another user has put in a folder such as /tmp.
  if (struct stat status{}; ::stat(path.c_str(), &status) != 0 && errno != ENOENT) return path;
  std::error_code no_link;
  const std::filesystem::path next = std::filesystem::read_symlink(path, no_link);
  return no_link || lies_in_proc(path) ? path : link_target(folder_of(path) / next);
}

bool copy_permissions(const std::string& path, const File& file) {
  constexpr const char* access_list = "system.posix_acl_access";
  struct stat old{};
  if (::stat(path.c_str(), &old) != 0 || ::fchown(file.descriptor(), old.st_uid, old.st_gid) != 0) return false;
  std::vector<char> list(XATTR_SIZE_MAX);
  const ssize_t size = ::getxattr(path.c_str(), access_list, list.data(), list.size());
  if (size < 0) {
    ::fremovexattr(file.descriptor(), access_list);  // one that the folder gives to new files
  } else if (::fsetxattr(file.descriptor(), access_list, list.data(), static_cast<std::size_t>(size), 0) != 0) {
    return false;
  }
  return ::fchmod(file.descriptor(), old.st_mode & ACCESSPERMS) == 0;
}

// What lies past the old end is written first, since only that needs room.
void overwrite_in_place(const std::string& path, const File& content) {
  const File old(::open(path.c_str(), O_WRONLY | O_CLOEXEC), content.label());
  if (old.descriptor() < 0) refuse_to_write(old.label());
  const std::uint64_t old_size = old.size();
  try {
    copy_bytes(content, old, old_size, content.size());
  } catch (const Error&) {
    resize(old, old_size);
    throw;
  }
  copy_bytes(content, old, 0, std::min(old_size, content.size()));
  resize(old, content.size());
}

void refuse_to_write(const std::string& label) {
  throw Error(fmt::format("cannot write {}: {}.", label, last_system_error()));
}

}  // namespace ranksight
