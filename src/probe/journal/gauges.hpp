// The clocks and the heap, as code inside a user's job reads them.
#pragma once

#include <cstdint>

namespace ranksight::probe {

using Ticks = std::uint64_t;
using Nanoseconds = std::int64_t;

struct Gauges {
  Nanoseconds (*monotonic)();
  Nanoseconds (*cpu)(bool of_process);  // else of the calling thread
  std::uint64_t (*heap)();              // bytes that malloc has handed out
};

extern Gauges gauges;
extern bool has_cycle_counter;

// Before the first `ticks`. Every copy of this code in a process makes the same choice.
void choose_clock();

// For tests, before any other call.
void replace_gauges(const Gauges& others);

inline Ticks ticks() {
#if defined(__x86_64__)
  if (has_cycle_counter) [[likely]] {
    return __builtin_ia32_rdtsc();
  }
#endif
  return static_cast<Ticks>(gauges.monotonic());
}

// Both clocks at one instant.
struct Instant {
  Ticks tick = 0;
  Nanoseconds time = 0;

  static Instant now();

  // Its ticks are nanoseconds since 1970.
  static Instant dated();
};

Nanoseconds since_1970();

}  // namespace ranksight::probe
