// The program finds every signal as it would have, and may take any.
#include <csetjmp>

#include "probe/watch/real.hpp"
#include "probe/watch/sampling.hpp"
#include "probe/watch/watch.hpp"

namespace ranksight::probe {
namespace {

bool is_taken(int number) { return number != 0 && number == sampling::signal_in_use(); }

void hand_over(int number) {
  if (is_taken(number) && Watch::of_process().is_of_this_process()) sampling::give_up_signal();
}

template <class Change>
int change_mask(Change change, int how, const sigset_t* set, sigset_t* old) {
  if (set) sampling::before_mask_change(how, *set);
  const int result = change(how, set, old);
  if (set) sampling::after_mask_change();
  return result;
}

}  // namespace

RANKSIGHT_WRAPPER(int, sigaction, (int number, const struct sigaction* action, struct sigaction* old)) {
  if (action) hand_over(number);
  const bool is_hidden = is_taken(number);
  const int result = (*real_sigaction)(number, action, old);
  if (is_hidden && result == 0 && old) *old = {};
  return result;
}

int sampling::set_action(int number, const struct sigaction* action, struct sigaction* old) {
  return (*real_sigaction)(number, action, old);
}

#define HANDLER_WRAPPER(name)                                                 \
  RANKSIGHT_WRAPPER(sighandler_t, name, (int number, sighandler_t handler)) { \
    hand_over(number);                                                        \
    return (*real_##name)(number, handler);                                   \
  }

HANDLER_WRAPPER(signal)
HANDLER_WRAPPER(bsd_signal)
HANDLER_WRAPPER(sysv_signal)
HANDLER_WRAPPER(__sysv_signal)
HANDLER_WRAPPER(sigset)

RANKSIGHT_WRAPPER(int, sigaltstack, (const stack_t* stack, stack_t* old)) {
  if (stack && (stack->ss_flags & SS_DISABLE) == 0) sampling::before_stack_change(stack->ss_size);
  return (*real_sigaltstack)(stack, old);
}

#define JUMP_WRAPPER(name)                                            \
  RANKSIGHT_WRAPPER(void, name, (__jmp_buf_tag * place, int value)) { \
    if (place->__mask_was_saved != 0) sampling::resume();             \
    (*real_##name)(place, value);                                     \
  }

JUMP_WRAPPER(siglongjmp)
JUMP_WRAPPER(__longjmp_chk)

RANKSIGHT_WRAPPER(int, sigprocmask, (int how, const sigset_t* set, sigset_t* old)) {
  return change_mask(*real_sigprocmask, how, set, old);
}

RANKSIGHT_WRAPPER(int, pthread_sigmask, (int how, const sigset_t* set, sigset_t* old)) {
  return change_mask(*real_pthread_sigmask, how, set, old);
}

}  // namespace ranksight::probe
