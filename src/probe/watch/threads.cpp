#include "probe/watch/threads.hpp"

#include <pthread.h>

#include "probe/journal/exclusion.hpp"
#include "probe/watch/allocator.hpp"
#include "probe/watch/file_numbers.hpp"
#include "probe/watch/real.hpp"
#include "probe/watch/sampling.hpp"
#include "probe/watch/watch.hpp"

namespace ranksight::probe {
namespace {

using Routine = void* (*)(void*);

struct ThreadStart {
  Routine routine;
  void* argument;
  bool is_mpis_own;
};

constinit pthread_key_t end_key{};

void end_watched_thread(void* /*nothing*/) {
  sampling::end_thread();
  ThreadWatch::own().drop_tools();
  ThreadWatch::own().is_mpis_own = true;  // so that nothing more is made for it
}

void* run_watched(void* given) {
  const ThreadStart start = *std::unique_ptr<ThreadStart>(static_cast<ThreadStart*>(given));
  ThreadWatch::own().is_mpis_own = start.is_mpis_own;
  ::pthread_setspecific(end_key, &end_key);
  if (!start.is_mpis_own) sampling::start_thread();
  return start.routine(start.argument);
}

// What the child of a rank does is no part of the job.
void watch_child() {
  renew_allocator();
  sampling::forget_parent();
  forget_descriptors();
  Watch& watch = Watch::of_process();
  const bool was_on = watch.is_on();
  watch.start();
  if (was_on && !FileJournal::is_in_child_of_rank()) {
    sampling::start_thread();
  } else {
    watch.stop();
  }
}

}  // namespace

// A thread's keys are released in the order of their making, and the journal's has to come after this one.
void start_watching() {
  ::pthread_key_create(&end_key, end_watched_thread);
  FileJournal::prepare();
  ::pthread_atfork(nullptr, nullptr, watch_child);
  Watch::of_process().start();
  Watch::of_process().look_for_python();
  sampling::start_thread();
}

RANKSIGHT_WRAPPER(int, pthread_create,
                  (pthread_t * thread, const pthread_attr_t* attributes, Routine routine, void* argument)) {
  if (!Watch::of_process().is_on()) return (*real_pthread_create)(thread, attributes, routine, argument);
  auto* const start = new ThreadStart{routine, argument, ThreadWatch::own().is_in_mpi()};
  const int error = (*real_pthread_create)(thread, attributes, run_watched, start);
  if (error != 0) delete start;
  return error;
}

}  // namespace ranksight::probe
