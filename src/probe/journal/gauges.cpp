#include "probe/journal/gauges.hpp"

#include <dlfcn.h>
#include <malloc.h>

#include <ctime>
#include <mutex>

#include "probe/journal/launch.hpp"

namespace ranksight::probe {
namespace {

std::once_flag clock_chosen;

Nanoseconds read_clock(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

#if __GLIBC_PREREQ(2, 33)
std::uint64_t heap_in_use() {
  const struct mallinfo2 heap = ::mallinfo2();
  return heap.uordblks + heap.hblkhd;
}
#else
// The C library at run time may be newer than this build's. Only its mallinfo2 counts past 4 GiB.
std::uint64_t heap_in_use() {
  struct WideInfo {
    std::size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
  };
  static const auto wide_info = reinterpret_cast<WideInfo (*)()>(::dlsym(RTLD_DEFAULT, "mallinfo2"));
  if (wide_info) {
    const WideInfo heap = wide_info();
    return heap.uordblks + heap.hblkhd;
  }
  const struct mallinfo heap = ::mallinfo();
  return std::uint64_t{static_cast<unsigned>(heap.uordblks)} + static_cast<unsigned>(heap.hblkhd);
}
#endif

// Of a few tries, the one that was least interrupted.
Instant beside_monotonic(Ticks (*other)()) {
  Instant best;
  Ticks least = ~Ticks{0};
  for (int tries = 0; tries < 4; ++tries) {
    const Ticks before = other();
    const Nanoseconds time = gauges.monotonic();
    const Ticks took = other() - before;
    if (took >= least) continue;
    least = took;
    best = {before + took / 2, time};
  }
  return best;
}

}  // namespace

constinit Gauges gauges = {
    [] { return read_clock(CLOCK_MONOTONIC); },
    [](bool of_process) { return read_clock(of_process ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID); },
    heap_in_use};
constinit bool has_cycle_counter = false;

// The kernel keeps time by the counter only if that is steady and the same on all cores.
void choose_clock() {
  std::call_once(clock_chosen, [] {
    has_cycle_counter = text_of("/sys/devices/system/clocksource/clocksource0/current_clocksource") == "tsc\n";
  });
}

void replace_gauges(const Gauges& others) {
  std::call_once(clock_chosen, [&] { gauges = others; });
}

Instant Instant::now() {
  if (has_cycle_counter) return beside_monotonic(ticks);
  const Nanoseconds time = gauges.monotonic();
  return {static_cast<Ticks>(time), time};
}

Instant Instant::dated() {
  return beside_monotonic([] { return static_cast<Ticks>(since_1970()); });
}

Nanoseconds since_1970() { return read_clock(CLOCK_REALTIME); }

}  // namespace ranksight::probe
