// An alarm that interrupts working threads, and so needs no free core. It uses SIGURG.
#pragma once

#include <chrono>

namespace ranksight::alarms {

// `ring` runs in a signal handler.
void on_ring(void (*ring)());

// The calling thread hears the alarm until it ends, unless the system has no timer to spare. Allocates nothing.
void listen();

// In place of any earlier setting. Zeros turn it off.
void set(std::chrono::nanoseconds first, std::chrono::nanoseconds then_every);

}  // namespace ranksight::alarms
