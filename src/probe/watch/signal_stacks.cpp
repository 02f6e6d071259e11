#include "probe/watch/signal_stacks.hpp"

#include <sys/auxv.h>

#include <algorithm>
#include <csignal>

#include "probe/journal/system.hpp"

namespace ranksight::probe {
namespace {

// With a page at its end that stops an overflow.
std::span<char> new_stack(std::size_t kibibytes) {
  const std::span<char> pages = system::map(kibibytes * 1024);
  if (!pages.empty()) ::syscall(SYS_mprotect, pages.data(), ::getpagesize(), PROT_NONE);
  return pages;
}

stack_t current_stack() {
  stack_t stack{};
  ::syscall(SYS_sigaltstack, nullptr, &stack);
  return stack;
}

}  // namespace

// The program's own handlers run on the second too, where they ask for such a stack and have made none.
SignalStacks::SignalStacks() {
  const stack_t own = current_stack();
  const bool has_none = (own.ss_flags & SS_DISABLE) != 0;
  if (has_none || can_take_signal(own.ss_size)) for_samples_ = new_stack(128);
  if (has_none) for_handlers_ = new_stack(1920);
  const stack_t stack{.ss_sp = for_handlers_.data(), .ss_flags = 0, .ss_size = for_handlers_.size()};
  if (!for_handlers_.empty()) ::syscall(SYS_sigaltstack, &stack, nullptr);
}

// Whoever has replaced the handlers' stack may have unmapped it.
SignalStacks::~SignalStacks() {
  if (exist()) system::unmap(for_samples_);
  if (for_handlers_.empty() || current_stack().ss_sp != for_handlers_.data()) return;
  const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
  if (::syscall(SYS_sigaltstack, &none, nullptr) == 0) system::unmap(for_handlers_);
}

namespace {

#ifdef __x86_64__
[[gnu::naked, gnu::noinline]] void call_on_stack(void* /*argument*/, void (* /*function*/)(void*), char* /*top*/) {
  asm("pushq %rbp; movq %rsp, %rbp; movq %rdx, %rsp; callq *%rsi; leave; ret");
}
#else
void call_on_stack(void* argument, void (*function)(void*), char* /*top*/) { function(argument); }
#endif

}  // namespace

void SignalStacks::run(void (*function)(void*), void* argument) const {
  void (*const volatile call)(void*, void (*)(void*), char*) = call_on_stack;  // its registers are not to be guessed at
  call(argument, function, for_samples_.data() + for_samples_.size());
}

bool can_take_signal(std::size_t stack_size) {
  constexpr unsigned long size_of_kernels_part = 51;  // AT_MINSIGSTKSZ, which older headers lack
  return stack_size >= std::max<std::size_t>(::getauxval(size_of_kernels_part), 3584) + 512;
}

}  // namespace ranksight::probe
