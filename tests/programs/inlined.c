/* Prints two addresses of its own file: within a call that was inlined twice over, and within a static function. */
#include <stdio.h>

extern char __executable_start;
static volatile int steps;

__attribute__((noinline)) static void print_caller(void) {
  printf("%ld %ld\n", (long)((char*)__builtin_return_address(0) - 1 - &__executable_start),
         (long)print_caller - (long)&__executable_start);
}

__attribute__((always_inline)) static inline void innermost(void) {
  print_caller(); /* in innermost */
  ++steps;
}

__attribute__((always_inline)) static inline void between(void) {
  ++steps;
  innermost(); /* in between */
}

int main(void) {
  between(); /* in main */
  return 0;
}
