// What a sampling signal could disturb. Each mode prints what it has seen. Usage: fragile MODE
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "burn.h"

namespace {

std::atomic<int> signals_seen;
int log_file;

NAMED void after_the_change() { burn(200); }

void calls() {
  const int watcher = epoll_create1(0);
  const int zeros = open("/dev/zero", O_RDONLY);
  std::vector<char> room(std::size_t{8} << 20U);
  int cut = 0;
  for (int turn = 0; turn < 150; ++turn) {
    burn(2);
    epoll_event event{};
    cut += usleep(100) != 0 || poll(nullptr, 0, 1) != 0 || epoll_wait(watcher, &event, 1, 1) != 0 ? 1 : 0;
    cut += read(zeros, room.data(), room.size()) != std::ssize(room) ? 1 : 0;
  }
  std::printf("%d cut short\n", cut);
}

void handlers() {
  int taken = 0;
  for (int number = 1; number < SIGRTMAX - 4; ++number) {
    struct sigaction old{};
    taken += sigaction(number, nullptr, &old) == 0 && (old.sa_flags & SA_SIGINFO) != 0 ? 1 : 0;
    std::signal(number, [](int) { ++signals_seen; });
  }
  after_the_change();
  std::raise(SIGURG);
  std::printf("%d taken, %d seen\n", taken, signals_seen.load());
}

void defaults() {
  for (int number = 1; number <= SIGRTMAX; ++number) std::signal(number, SIG_DFL);
  after_the_change();
}

void masks() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  burn(100);
  const timespec none{};
  std::printf("%d pending\n", sigtimedwait(&all, nullptr, &none));
  pthread_sigmask(SIG_UNBLOCK, &all, nullptr);
  after_the_change();
}

void churn() {
  std::atomic<int> caught = 0;
  const auto work = [&] {
    for (int turn = 0; turn < 3000; ++turn) {
      try {
        std::map<int, std::string> texts;
        for (int at = 0; at < 30; ++at) texts[at] = std::string(100 + at, 'x');
        throw std::runtime_error(texts[turn % 30]);
      } catch (const std::exception&) {
        ++caught;
      }
    }
  };
  int children = 0;
  for (int round = 0; round < 12; ++round) {
    const std::jthread one(work);
    const std::jthread other(work);
    const pid_t child = fork();
    if (child == 0) {
      burn(10);
      _exit(7);
    }
    int status = 0;
    waitpid(child, &status, 0);
    children += WEXITSTATUS(status) == 7 ? 1 : 0;
  }
  std::printf("%d caught, %d children\n", caught.load(), children);
}

void cancelled() {
  pthread_t thread{};
  const auto forever = [](void*) -> void* {
    for (;; pthread_testcancel()) burn(30);
  };
  pthread_create(&thread, nullptr, forever, nullptr);
  burn(100);
  pthread_cancel(thread);
  void* result = nullptr;
  pthread_join(thread, &result);
  std::printf("%d cancelled\n", result == PTHREAD_CANCELED ? 1 : 0);
}

// Its stack has no room for a signal's frame, and lies just above the program's data.
void coroutine() {
  static ucontext_t back;
  static ucontext_t there;
  std::vector<char> memory(65536, 'x');
  burn(1);
  getcontext(&there);
  there.uc_stack = {memory.data() + 64000, 0, 1536};
  there.uc_link = &back;
  makecontext(&there, after_the_change, 0);
  swapcontext(&back, &there);
  std::printf("%d intact\n", std::string(memory.data(), 64000) == std::string(64000, 'x') ? 1 : 0);
}

// Its stack for signals has the classic size, and lies just above the program's data.
void small_stack() {
  std::vector<char> memory(65536, 'x');
  const stack_t stack{memory.data() + 57344, 0, 8192};
  sigaltstack(&stack, nullptr);
  after_the_change();
  std::printf("%d intact\n", std::string(memory.data(), 57344) == std::string(57344, 'x') ? 1 : 0);
  const stack_t none{nullptr, SS_DISABLE, 0};
  sigaltstack(&none, nullptr);
}

// A handler changes its mask, and jumps out of whatever it has interrupted.
void jumps() {
  static sigjmp_buf start;
  log_file = open("log", O_RDWR | O_CREAT, 0666);
  burn(100);
  std::signal(SIGALRM, [](int) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    siglongjmp(start, 1);
  });
  sigsetjmp(start, 1);
  if (++signals_seen < 200) {
    const itimerval soon{{}, {0, 100}};
    setitimer(ITIMER_REAL, &soon, nullptr);
    for (char byte = 0; pread(log_file, &byte, 1, 0) >= 0;) {
    }
  }
  after_the_change();
}

void logging() {
  log_file = open("log", O_WRONLY | O_CREAT, 0666);
  std::signal(SIGALRM, [](int) { signals_seen += static_cast<int>(write(log_file, "!", 1)); });
  const itimerval often{{0, 200}, {0, 200}};
  setitimer(ITIMER_REAL, &often, nullptr);
  burn(100);
  long written = 0;
  for (int turn = 0; turn < 50000; ++turn) written += write(log_file, ".", 1);
  std::printf("%ld written\n", written);
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const std::map<std::string, void (*)()> modes = {
      {"calls", calls},         {"handlers", handlers}, {"defaults", defaults},
      {"masks", masks},         {"churn", churn},       {"cancelled", cancelled},
      {"coroutine", coroutine}, {"logging", logging},   {"small_stack", small_stack},
      {"jumps", jumps}};
  modes.at(arguments[1])();
}
