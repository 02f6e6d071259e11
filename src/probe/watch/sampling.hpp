// Interrupts each thread now and then, while it computes.
//
// A thread's timer counts its time in user mode alone, so the signal comes in the program's own code and cuts no
// system call short. The signal is one that the program has no use for, and it changes when the program asks for it.
#pragma once

#include <csignal>
#include <cstdint>

namespace ranksight::probe::sampling {

// For the calling thread. The second must come before that ends.
void start_thread();
void end_thread();

// In a new child, which has no timers.
void forget_parent();

// 0 if there is none.
int signal_in_use();

// Before the program gives that signal a handler of its own.
void give_up_signal();

// The calling thread is not sampled while it blocks the signal, so none is left for a `sigwait` to find.
void before_mask_change(int how, const sigset_t& set);
void after_mask_change();

// Before a jump that brings an earlier mask back.
void resume();

// Before the program gives the thread's handlers a stack of that size.
void before_stack_change(std::size_t size);

// The C library's own.
int set_action(int number, const struct sigaction* action, struct sigaction* old);

}  // namespace ranksight::probe::sampling
