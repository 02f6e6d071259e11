// Finds the stack of a recorded call without walking it, which would cost a hundred times as much as the recording.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace ranksight::probe {

// A return address, and where the stack has it.
struct ReturnSlot {
  const volatile std::uintptr_t* place = nullptr;
  std::uintptr_t address = 0;
};

struct CallOrigin {
  const char* name = nullptr;
  const void* return_address = nullptr;
  const void* on_stack = nullptr;  // tells how deep the stack is
  std::uint32_t file = 0;

  bool operator==(const CallOrigin&) const = default;
};

struct DescribedCall {
  std::uint32_t number = 0;  // the journal's
  bool is_in_handler = false;
  bool has_stack = false;
  std::span<const ReturnSlot> slots{};  // innermost first; they last until the thread's next question
};

// What the recorder of an MPI asks of the preloaded library.
class Insight {
 public:
  virtual ~Insight() = default;

  // Unless it `must`, it gives no stack where that would slow the program.
  virtual DescribedCall describe(const CallOrigin& origin, bool must) = 0;

  virtual std::uint64_t script_fingerprint() const = 0;
  virtual std::uint32_t number_of_file(std::string_view path) = 0;

  std::atomic<bool> has_scripts = false;
  std::atomic<bool> is_paused = false;
};

// What a stream's `recorder` points to begins with this.
struct CallDepth {
  std::size_t depth = 0;  // of the thread's open MPI calls
};

// Of one thread. A stack is the same as before if it is as deep, and has the same return addresses in the same places.
class CallCache {
 public:
  static constexpr std::uint32_t in_handler = ~std::uint32_t{0};

  std::uint32_t number_of(const CallOrigin& origin, Insight& insight, bool must = false) {
    const std::uint64_t script = insight.has_scripts.load(std::memory_order_relaxed) ? insight.script_fingerprint() : 0;
    const std::uint64_t mixed = reinterpret_cast<std::uintptr_t>(origin.return_address) +
                                (reinterpret_cast<std::uintptr_t>(origin.on_stack) << 12U) + script + origin.file;
    std::vector<Entry>& bucket = buckets_[mixed * 0x9E3779B97F4A7C15 >> 54U];
    for (const Entry& entry : bucket) {
      if (entry.origin == origin && entry.script == script && entry.is_on_stack()) return entry.number;
    }
    return add(origin, script, bucket, insight, must);
  }

 private:
  struct Entry {
    CallOrigin origin;
    std::uint64_t script;
    std::uint32_t number;
    std::vector<ReturnSlot> slots;

    // It stops at the first that differs, beyond which the stack may be shorter.
    bool is_on_stack() const {
      for (const ReturnSlot& slot : slots) {  // NOLINT(readability-use-anyofallof): that is unrolled for long ranges
        if (*slot.place != slot.address) return false;
      }
      return true;
    }
  };

  [[gnu::noinline]] static std::uint32_t add(const CallOrigin& origin, std::uint64_t script, std::vector<Entry>& bucket,
                                             Insight& insight, bool must) {
    constexpr std::size_t most_in_a_bucket = 16;
    const DescribedCall call = insight.describe(origin, must);
    const std::uint32_t number = call.is_in_handler ? in_handler : call.number;
    if (!call.has_stack || call.is_in_handler) return number;
    if (bucket.size() == most_in_a_bucket) bucket.erase(bucket.begin());
    bucket.push_back({origin, script, number, {call.slots.begin(), call.slots.end()}});
    return number;
  }

  std::array<std::vector<Entry>, 1024> buckets_;
};

}  // namespace ranksight::probe
