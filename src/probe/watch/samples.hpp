#pragma once

#include <sched.h>
#include <ucontext.h>

#include "probe/watch/watch.hpp"

namespace ranksight::probe {

// Of one thread, which must be Busy.
class Sampler {
 public:
  // From the thread's signal handler.
  void take(const ucontext_t& context);

 private:
  struct Usage {
    Nanoseconds wall = 0;
    Nanoseconds on_core = 0;
    Nanoseconds without_core = 0;
  };

  Usage usage_since_last(Nanoseconds now);
  void note_cores(int core, Stream& samples, FileJournal& journal);

  Usage last_;
  std::uint64_t count_ = 0;
  int core_ = -1;
  cpu_set_t allowed_{};
  int changes_of_cores_ = 0;
};

}  // namespace ranksight::probe
