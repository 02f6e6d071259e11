// Prints the share of a thread's time in which it is interrupted, while it spins 30 calls deep for two seconds.
#include <stdio.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

__attribute__((noinline)) static double interrupted(int depth) {
  volatile char frame[200];
  frame[0] = 0;
  if (depth > 0) return interrupted(depth - 1) + frame[0];
  double lost = 0;
  for (double last = now(), end = last + 2; last < end;) {
    const double next = now();
    if (next - last > 1e-6 && next - last < 1e-3) lost += next - last;  // a longer gap is another process's turn
    last = next;
  }
  return lost / 2;
}

int main(void) { printf("%f\n", interrupted(30)); }
