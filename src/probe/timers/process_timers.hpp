#pragma once

#include <map>
#include <memory>

#include "probe/timers/heap_sampler.hpp"
#include "probe/timers/thread_timers.hpp"

namespace ranksight::probe {

struct ProcessSums {
  std::vector<ThreadSums> threads{};
  Nanoseconds wall = 0;  // since the timers' first use
  Nanoseconds cpu = 0;
  std::map<std::string, std::uint64_t> repairs{};
};

// Made on first use, and never destroyed. Any thread may call.
class ProcessTimers {
 public:
  static ProcessTimers& get();

  Journal& journal() const { return journal_; }
  HeapSampler& heap() { return heap_; }
  bool has_timeline() const { return has_timeline_; }

  // Whether a routine's CPU time is the whole process's. To be set before any thread has timers.
  bool counts_all_threads() const { return counts_all_threads_; }
  void count_all_threads() { counts_all_threads_ = true; }

  const Routine& routine(std::string_view name);
  void note_repair(const std::string& text);
  ThreadTimers& adopt_thread();

  // Also writes them to the journal.
  ProcessSums save_sums();

 private:
  ProcessTimers();
  double measure_event_cost();

  Journal& journal_;
  bool has_timeline_;
  bool counts_all_threads_ = false;
  Instant start_ = Instant::now();
  Nanoseconds cpu_at_start_ = gauges.cpu(true);
  HeapSampler heap_{start_.tick};

  std::mutex mutex_;
  std::map<std::string_view, std::unique_ptr<Routine>> routines_;
  std::map<std::string, std::uint64_t> repairs_;
  std::vector<std::unique_ptr<ThreadTimers>> threads_;
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadTimers* thread_timers;

[[gnu::cold, gnu::noinline]] ThreadTimers& first_timers();

// Of the calling thread.
inline ThreadTimers& timers() { return thread_timers ? *thread_timers : first_timers(); }

}  // namespace ranksight::probe
