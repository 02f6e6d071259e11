#pragma once

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>

namespace ranksight::probe {

using Address = std::uintptr_t;

// This process's memory, read through the kernel. A stack, its tables and an interpreter's frames may all be in flux
// or plain wrong when a sample falls, and a bad address then gives zeros and no fault.
class SafeMemory {
 public:
  // What was read may have changed.
  void forget() {
    process_ = ::syscall(SYS_gettid);  // the main thread may have ended
    starts_.fill(1);
    has_failed = false;
  }

  void read(Address address, char* into, std::size_t size) {
    while (size > 0) {
      const std::size_t part = std::min(size, line_size - address % line_size);
      std::memcpy(into, line_at(address - address % line_size) + address % line_size, part);
      address += part;
      into += part;
      size -= part;
    }
  }

  template <class Value>
  Value get(Address address) {
    Value value{};
    read(address, reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  std::string text(Address address, std::size_t size) {
    std::string bytes(size, '\0');
    read(address, bytes.data(), size);
    return bytes;
  }

  bool has_failed = false;

 private:
  static constexpr std::size_t line_size = 1024;
  static constexpr std::size_t line_count = 32;

  const char* line_at(Address start) {
    const std::size_t line = start / line_size % line_count;
    if (starts_[line] == start) return lines_[line].data();
    const iovec here{lines_[line].data(), line_size};
    const iovec there{reinterpret_cast<void*>(start), line_size};  // NOLINT(performance-no-int-to-ptr)
    const bool is_read = ::syscall(SYS_process_vm_readv, process_, &here, 1, &there, 1, 0) == long{line_size};
    starts_[line] = is_read ? start : 1;
    if (!is_read) lines_[line].fill(0);
    has_failed = has_failed || !is_read;
    return lines_[line].data();
  }

  long process_ = 0;
  std::array<Address, line_count> starts_{};
  std::array<std::array<char, line_size>, line_count> lines_{};
};

}  // namespace ranksight::probe
