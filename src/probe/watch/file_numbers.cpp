#include "probe/watch/file_numbers.hpp"

#include <climits>

#include "probe/journal/system.hpp"

namespace ranksight::probe {
namespace {

// From the top: 24 bits of a time, the descriptor + 1, and the file's number. Descriptors are also closed and opened in
// ways that have no wrapper, so an entry holds only for some tens of milliseconds.
constinit std::array<std::atomic<std::uint64_t>, 1024> known_descriptors{};

std::atomic<std::uint64_t>& entry_of(int descriptor) {
  return known_descriptors.at(static_cast<unsigned>(descriptor) % known_descriptors.size());
}

std::uint64_t key_of(int descriptor, Ticks now) {
  return (now >> 27U << 24U | (static_cast<std::uint64_t>(descriptor) + 1) % (1U << 24U)) << 16U;
}

// Empty unless it is an ordinary file.
std::string path_of_descriptor(int descriptor) {
  if (::syscall(SYS_lseek, descriptor, 0, SEEK_CUR) < 0) return {};
  std::string path(PATH_MAX, '\0');
  const long size = ::syscall(SYS_readlinkat, AT_FDCWD, ("/proc/thread-self/fd/" + std::to_string(descriptor)).c_str(),
                              path.data(), path.size());
  path.resize(size < 0 ? 0 : static_cast<std::size_t>(size));
  if (constexpr std::string_view gone = " (deleted)"; path.ends_with(gone)) path.resize(path.size() - gone.size());
  const bool is_of_kernel = path.starts_with("/proc/") || path.starts_with("/sys/") || path.starts_with("/memfd:") ||
                            (path.starts_with("/dev/") && !path.starts_with("/dev/shm/"));
  return path.starts_with('/') && !is_of_kernel ? path : std::string();
}

}  // namespace

bool is_known_as_no_file(int descriptor, Ticks now) {
  return descriptor < 0 || entry_of(descriptor).load(std::memory_order_relaxed) == key_of(descriptor, now);
}

std::uint32_t number_of_descriptor(int descriptor, StackTable* table, Ticks now) {
  const std::uint64_t key = key_of(descriptor, now);
  const std::uint64_t known = entry_of(descriptor).load(std::memory_order_relaxed);
  if (known >> 16U << 16U == key) return known & 0xFFFFU;
  std::uint32_t number = 0;
  if (const std::string path = path_of_descriptor(descriptor); !path.empty()) {
    if (!table) return 1;
    number = table->file_of(path);
  }
  entry_of(descriptor).store(key | number, std::memory_order_relaxed);
  return number;
}

void forget_descriptor(int descriptor) { entry_of(descriptor).store(0, std::memory_order_relaxed); }

void forget_descriptors() { std::ranges::fill(known_descriptors, 0); }

}  // namespace ranksight::probe
