#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <set>
#include <system_error>
#include <utility>

#include "base/error.hpp"
#include "base/file_watch.hpp"

namespace ranksight {
namespace {

// Nothing is allocated or freed under its lock, since either may call `release_until`.
struct Mappings {
  std::mutex mutex;
  std::set<const MappedFile*> files;
  std::uint64_t slices_released = 0;
};

Mappings& mappings() {
  static auto* const all = new Mappings();  // never destroyed, since a file may be let go while the process ends
  return *all;
}

// The caller holds the lock.
void release_slices(const std::function<bool()>& enough) {
  constexpr std::uint64_t slices = 16;
  Mappings& all = mappings();
  for (std::uint64_t left = slices; left > 0 && !all.files.empty() && !enough(); --left) {
    const std::uint64_t slice = all.slices_released++ % slices;
    for (const MappedFile* file : all.files) {
      const std::uint64_t size = file->bytes().size();
      file->release(size * slice / slices, size / slices);
    }
  }
}

}  // namespace

std::string last_system_error() { return std::generic_category().message(errno); }

File File::open(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    throw Error(
        fmt::format("{}: cannot be opened: {}. Check the path and its permissions.", path, last_system_error()));
  }
  return {descriptor, path};
}

File File::unnamed(const std::string& folder, std::string label) {
  std::string path = folder + "/.scratch-XXXXXX";
  const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw Error(fmt::format("cannot write {}: {}.", label, last_system_error()));
  ::unlink(path.c_str());
  return {descriptor, std::move(label)};
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), label_(std::move(other.label_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(label_, other.label_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

// NFS does the first when a descriptor is closed, and the second when a lock is taken. Others need no lock.
void File::synchronise() const {
  struct flock lock{};
  lock.l_type = F_RDLCK;
  ::fcntl(descriptor_, F_SETLK, &lock);
  if (::close(::dup(descriptor_)) != 0) throw Error(fmt::format("cannot write {}: {}.", label_, last_system_error()));
}

std::uint64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) throw Error(fmt::format("{}: {}.", label_, last_system_error()));
  return static_cast<std::uint64_t>(status.st_size);
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> into) const {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(::pread(descriptor_, &into[done], into.size() - done, static_cast<off_t>(offset + done)));
    if (got == 0) break;
    if (got < 0) throw Error(fmt::format("{}: cannot be read: {}.", label_, last_system_error()));
    done += static_cast<std::size_t>(got);
  }
  return done;
}

void File::write_at(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t put =
        TEMP_FAILURE_RETRY(::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (put < 0) throw Error(fmt::format("cannot write {}: {}.", label_, last_system_error()));
    bytes.remove_prefix(static_cast<std::size_t>(put));
    offset += static_cast<std::uint64_t>(put);
  }
}

MappedFile::MappedFile(const File& file, Writer writer) : size_(file.size()) {
  if (size_ == 0) return;
  address_ = ::mmap(nullptr, size_, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (address_ == MAP_FAILED) throw Error(fmt::format("{}: cannot be mapped: {}.", file.label(), last_system_error()));
  if (writer == Writer::nobody) watch_ = std::make_unique<FileWatch>(file, bytes());
  std::set<const MappedFile*> own = {this};
  const std::scoped_lock lock(mappings().mutex);
  mappings().files.merge(own);
}

void MappedFile::release(std::uint64_t offset, std::uint64_t size) const {
  const std::uint64_t into_page = offset % static_cast<std::uint64_t>(::getpagesize());
  if (offset > size_ || size > size_ - offset) return;
  ::madvise(static_cast<char*>(address_) + offset - into_page, size + into_page, MADV_DONTNEED);
}

void MappedFile::release_until(const std::function<bool()>& enough) {
  const std::scoped_lock lock(mappings().mutex);
  release_slices(enough);
}

void MappedFile::release_unless_busy(const std::function<bool()>& enough) {
  if (const std::unique_lock lock(mappings().mutex, std::try_to_lock); lock) release_slices(enough);
}

MappedFile::~MappedFile() {
  std::unique_lock lock(mappings().mutex);
  const auto own = mappings().files.extract(this);
  lock.unlock();
  if (address_) ::munmap(address_, size_);
}

}  // namespace ranksight
