/* Work that takes a known time on a core, however busy the machine is. */
#pragma once

#include <time.h>

#define NAMED __attribute__((noinline, noipa))

static inline __attribute__((always_inline)) double milliseconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

/* The thread's own clock is read seldom. Each reading may end its turn on a shared core, and a thread whose turns all
   end between the kernel's ticks is never sampled. */
static inline __attribute__((always_inline)) void burn(double milliseconds) {
  const double end = milliseconds_on(CLOCK_THREAD_CPUTIME_ID) + milliseconds;
  for (double left = milliseconds; left > 0; left = end - milliseconds_on(CLOCK_THREAD_CPUTIME_ID)) {
    for (const double until = milliseconds_on(CLOCK_MONOTONIC) + left; milliseconds_on(CLOCK_MONOTONIC) < until;) {
      for (volatile int turn = 0; turn < 30000; turn = turn + 1) {
      }
    }
  }
}
