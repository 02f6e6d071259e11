/* Work that takes a known time on a core, however busy the machine is. */
#pragma once

#include <time.h>

#define NAMED __attribute__((noinline, noipa))

static inline __attribute__((always_inline)) void burn(double milliseconds) {
  struct timespec start, now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  do {
    for (volatile int turn = 0; turn < 30000; turn = turn + 1) {
    }
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  } while ((now.tv_sec - start.tv_sec) * 1e3 + (now.tv_nsec - start.tv_nsec) / 1e6 < milliseconds);
}
