// Samples are written from a signal handler. It never finds its own thread busy with the recording, and it may wait for
// the lock, since no holder of that calls malloc, the loader or stdio, or can be stopped by a signal.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <mutex>

namespace ranksight::probe {

// Holds all signals back, so no handler jumps out of the recorder or suspends it. It also keeps the program's errno.
class Busy {
 public:
  enum class Signals : std::uint8_t { free, blocked };

  explicit Busy(Signals signals = Signals::free) : blocks_(signals == Signals::free && depth == 0) {
    const std::uint64_t all = ~std::uint64_t{0};
    if (blocks_) ::syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &users_mask_, sizeof all);
    ++depth;
  }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() {
    --depth;
    if (blocks_) ::syscall(SYS_rt_sigprocmask, SIG_SETMASK, &users_mask_, nullptr, sizeof users_mask_);
    errno = users_errno_;
  }

  [[gnu::tls_model("initial-exec")]] static constinit inline thread_local int depth = 0;

 private:
  int users_errno_ = errno;
  bool blocks_;
  std::uint64_t users_mask_ = 0;
};

class JournalLock {
 public:
  // In a new child, where the lock may be held by a thread that is gone.
  static void renew() { new (&mutex) std::recursive_mutex; }

 private:
  static constinit inline std::recursive_mutex mutex;

  Busy busy_;
  std::scoped_lock<std::recursive_mutex> lock_{mutex};
};

}  // namespace ranksight::probe
