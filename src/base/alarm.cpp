#include "base/alarm.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <mutex>
#include <utility>

namespace ranksight::alarms {
namespace {

// A signal to the whole process may go to a thread that is itself held up, so each has a timer of its own.
struct Listener {
  Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  timer_t timer{};
  Listener* next = nullptr;
};

constinit std::mutex listeners_mutex;
constinit Listener* first_listener = nullptr;
constinit std::atomic<void (*)()> ringing = nullptr;

Listener::Listener() {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGURG;
  event._sigev_un._tid = static_cast<pid_t>(::syscall(SYS_gettid));
  if (::timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) return;
  const std::scoped_lock lock(listeners_mutex);
  next = std::exchange(first_listener, this);
}

Listener::~Listener() {
  const std::scoped_lock lock(listeners_mutex);
  for (Listener** link = &first_listener; *link; link = &(*link)->next) {
    if (*link != this) continue;
    *link = next;
    ::timer_delete(timer);
    return;
  }
}

extern "C" void ring_alarm(int /*signal*/) {
  const int interrupted_errno = errno;
  ringing.load()();
  errno = interrupted_errno;
}

timespec timespec_of(std::chrono::nanoseconds time) {
  return {.tv_sec = time.count() / 1'000'000'000, .tv_nsec = time.count() % 1'000'000'000};
}

}  // namespace

void on_ring(void (*ring)()) {
  ringing = ring;
  struct sigaction action{};
  action.sa_handler = ring_alarm;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGURG, &action, nullptr);
}

void listen() { static thread_local Listener listener; }

void set(std::chrono::nanoseconds first, std::chrono::nanoseconds then_every) {
  const itimerspec times{.it_interval = timespec_of(then_every), .it_value = timespec_of(first)};
  const std::scoped_lock lock(listeners_mutex);
  for (const Listener* one = first_listener; one; one = one->next) ::timer_settime(one->timer, 0, &times, nullptr);
}

}  // namespace ranksight::alarms
