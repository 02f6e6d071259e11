#include "probe/watch/sampling.hpp"

#include <ctime>

#include "probe/journal/exclusion.hpp"
#include "probe/journal/system.hpp"
#include "probe/watch/samples.hpp"
#include "probe/watch/signal_stacks.hpp"

namespace ranksight::probe::sampling {
namespace {

constexpr std::uint64_t bit_of(int number) { return std::uint64_t{1} << static_cast<unsigned>(number - 1); }

std::uint64_t bits_of(const sigset_t& set) { return *reinterpret_cast<const std::uint64_t*>(&set); }

std::uint64_t blocked_signals() {
  std::uint64_t blocked = 0;
  ::syscall(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, &blocked, sizeof blocked);
  return blocked;
}

struct SampledThread {
  void make_timer(int number) {
    constexpr unsigned user_time_of_a_thread = 5;  // as the kernel numbers its clocks
    sigevent event{};
    event.sigev_signo = number;
    event.sigev_notify = SIGEV_THREAD_ID;
    event._sigev_un._tid = id;
    const auto clock = static_cast<clockid_t>(~static_cast<unsigned>(id) << 3U | user_time_of_a_thread);
    if (number == 0 || !may_be_sampled || ::syscall(SYS_timer_create, clock, &event, &timer) != 0) timer = -1;
    if (timer >= 0) set_running((blocked & bit_of(number)) == 0);
  }

  void delete_timer() {
    if (timer >= 0) ::syscall(SYS_timer_delete, std::exchange(timer, -1));
  }

  void set_running(bool runs) const {
    const itimerspec times{{0, layout::sampling_period}, {0, runs ? layout::sampling_period / 4 : 0}};
    const int users_errno = errno;
    if (timer >= 0) ::syscall(SYS_timer_settime, timer, 0, &times, nullptr);
    errno = users_errno;
  }

  std::atomic<std::uint64_t> blocked;
  pid_t id = system::thread_id();
  int timer = -1;
  SignalStacks stacks{};
  bool may_be_sampled = stacks.exist();
  Sampler sampler{};
};

[[gnu::tls_model("initial-exec")]] constinit thread_local SampledThread* sampled_thread = nullptr;
constinit std::vector<SampledThread*>* sampled_threads = nullptr;
constinit std::atomic<int> own_signal = 0;

void on_signal(int number, siginfo_t* info, void* context) {
  if (info->si_code != SI_TIMER && number != SIGURG) {
    // It is another's, and ends the process as it would have.
    const struct sigaction usual{};
    set_action(number, &usual, nullptr);
    ::raise(number);
  }
  if (info->si_code != SI_TIMER || Busy::depth > 0 || !sampled_thread || !Watch::of_process().is_on()) return;
  const Busy busy(Busy::Signals::blocked);
  sampled_thread->stacks.run([](void* given) { sampled_thread->sampler.take(*static_cast<const ucontext_t*>(given)); },
                             context);
}

bool take_if_free(int number) {
  struct sigaction action{};
  if (set_action(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return false;
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  ::sigfillset(&action.sa_mask);
  return set_action(number, &action, nullptr) == 0;
}

// SIGURG does no harm where it finds no handler, and hardly any program wants it.
void take_signal_but(int unwanted) {
  int number = unwanted != SIGURG && take_if_free(SIGURG) ? SIGURG : 0;
  for (int other = SIGRTMAX - 2; number == 0 && other > SIGRTMIN; --other) {
    if (other != unwanted && take_if_free(other)) number = other;
  }
  own_signal = number;
  if (number == 0) Watch::of_process().remark("no stacks were sampled once the program had a use for every signal");
}

bool can_read_stacks() {
  const auto memory = std::make_unique<SafeMemory>();
  memory->forget();
  memory->get<int>(reinterpret_cast<Address>(&own_signal));
#ifdef __x86_64__
  return !memory->has_failed;
#else
  return false;
#endif
}

}  // namespace

void start_thread() {
  const std::uint64_t blocked = blocked_signals();
  const JournalLock lock;
  if (!sampled_threads) {
    sampled_threads = new std::vector<SampledThread*>;
    if (!can_read_stacks()) {
      Watch::of_process().remark(
          "no stacks were sampled, which takes an x86-64 processor and the system call process_vm_readv");
    } else if (own_signal == 0) {
      take_signal_but(0);
    }
  }
  sampled_thread = sampled_threads->emplace_back(new SampledThread{blocked});
  sampled_thread->make_timer(own_signal);
  if (own_signal != 0 && sampled_thread->timer < 0)
    Watch::of_process().remark("some threads were not sampled, for lack of a timer or a stack");
}

void end_thread() {
  if (!sampled_thread) return;
  const JournalLock lock;
  sampled_thread->delete_timer();
  std::erase(*sampled_threads, sampled_thread);
  delete std::exchange(sampled_thread, nullptr);
}

void before_stack_change(std::size_t size) {
  if (!sampled_thread || can_take_signal(size)) return;
  const JournalLock lock;
  sampled_thread->may_be_sampled = false;
  sampled_thread->delete_timer();
  Watch::of_process().remark("some threads were not sampled, since their stack for signals is too small");
}

void forget_parent() {
  sampled_thread = nullptr;
  sampled_threads = nullptr;
}

int signal_in_use() { return own_signal.load(std::memory_order_relaxed); }

// Ignoring a signal discards those that are on their way.
void give_up_signal() {
  const JournalLock lock;
  const int old = own_signal;
  const auto threads = sampled_threads ? std::span(*sampled_threads) : std::span<SampledThread*>();
  for (SampledThread* thread : threads) thread->delete_timer();
  struct sigaction action{};
  for (const auto handler : {SIG_IGN, SIG_DFL}) {
    action.sa_handler = handler;
    set_action(old, &action, nullptr);
  }
  take_signal_but(old);
  for (SampledThread* thread : threads) thread->make_timer(own_signal);
}

// Where it is blocked already, as in a handler, the kernel may be about to free it.
void before_mask_change(int how, const sigset_t& set) {
  const int number = signal_in_use();
  if (!sampled_thread || number == 0 || how == SIG_UNBLOCK) return;
  if ((bits_of(set) & bit_of(number)) != 0 && (blocked_signals() & bit_of(number)) == 0)
    sampled_thread->set_running(false);
}

void after_mask_change() {
  const int number = signal_in_use();
  if (!sampled_thread || number == 0) return;
  sampled_thread->blocked = blocked_signals();
  if ((sampled_thread->blocked & bit_of(number)) == 0) resume();
}

void resume() {
  if (!sampled_thread || sampled_thread->timer < 0) return;
  itimerspec times{};
  if (::syscall(SYS_timer_gettime, sampled_thread->timer, &times) == 0 && times.it_value.tv_nsec == 0)
    sampled_thread->set_running(true);
}

}  // namespace ranksight::probe::sampling
