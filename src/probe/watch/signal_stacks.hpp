#pragma once

#include <span>

namespace ranksight::probe {

// Where a thread's samples are taken. Its own stack may be a coroutine's, and the one that the program has given its
// signal handlers may have room for no more than the kernel's part.
class SignalStacks {
 public:
  // Both on the thread itself.
  SignalStacks();
  ~SignalStacks();
  SignalStacks(const SignalStacks&) = delete;
  SignalStacks& operator=(const SignalStacks&) = delete;

  bool exist() const { return !for_samples_.empty(); }

  // From a signal handler.
  void run(void (*function)(void*), void* argument) const;

 private:
  std::span<char> for_samples_;
  std::span<char> for_handlers_;  // empty if the program had one
};

// Whether the kernel can deliver a signal on a stack of that size.
bool can_take_signal(std::size_t stack_size);

}  // namespace ranksight::probe
