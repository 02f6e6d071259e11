#include "base/interim_name.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>

namespace ranksight {
namespace {

// A command writes no more than a few files at once.
constinit std::array<std::atomic<const char*>, 16> existing_paths{};

}  // namespace

InterimName::~InterimName() {
  if (exists_) ::unlink(path_.c_str());
  set_exists(false);
}

void InterimName::set_exists(bool exists) {
  [[maybe_unused]] static const int registered = std::at_quick_exit(remove_all);
  if (exists == exists_) return;
  exists_ = exists;
  for (std::atomic<const char*>& slot : existing_paths) {
    const char* expected = exists ? nullptr : path_.c_str();
    if (slot.compare_exchange_strong(expected, exists ? path_.c_str() : nullptr)) return;
  }
}

void InterimName::remove_all() {
  for (const std::atomic<const char*>& slot : existing_paths) {
    if (const char* const path = slot) ::unlink(path);
  }
}

}  // namespace ranksight
