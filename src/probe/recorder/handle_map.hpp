#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <unordered_map>

namespace ranksight::probe {

// Set once MPI may be called by several threads at a time.
inline constinit std::atomic<bool> has_concurrent_calls = false;

// A value for each of MPI's handles. MPI uses handles again, so entries are overwritten and never removed.
template <class Handle, class Value>
class HandleMap {
 public:
  // Runs `use` on the handle's entry, and returns its result.
  template <class Use>
  auto with(Handle handle, Use use) {
    const std::unique_lock lock = has_concurrent_calls.load(std::memory_order_relaxed) ? std::unique_lock(mutex_)
                                                                                       : std::unique_lock<std::mutex>();
    auto& [recent, value] = recent_[std::hash<Handle>()(handle) * 0x9E3779B97F4A7C15 >> 56U];
    if (!value || recent != handle) [[unlikely]] {
      recent = handle;
      value = entry_of(handle);
    }
    return use(*value);
  }

 private:
  [[gnu::noinline]] Value* entry_of(Handle handle) { return &values_[handle]; }

  std::mutex mutex_;
  std::array<std::pair<Handle, Value*>, 256> recent_{};
  std::unordered_map<Handle, Value> values_;
};

}  // namespace ranksight::probe
