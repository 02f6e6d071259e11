#include "probe/timers/process_timers.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cmath>

#include "probe/journal/launch.hpp"

namespace ranksight::probe {
namespace {

constexpr std::size_t most_repairs_told = 10;

constinit pid_t timed_process = 0;

Journal* recorders_journal() {
  void* const get = ::dlsym(RTLD_DEFAULT, shared_journal_symbol);
  return get ? reinterpret_cast<Journal* (*)()>(get)() : nullptr;
}

Journal& chosen_journal() {
  choose_clock();
  Journal* const shared = recorders_journal();
  return shared ? *shared : own_journal();
}

void end_of_thread(Stream& stream) {
  static_cast<ThreadTimers*>(stream.timers)->close_open_calls();
  thread_timers = nullptr;
}

// After the program's own static objects are gone, since their destructors may be timed too.
[[gnu::destructor]] void save_at_exit() {
  if (timed_process != ::getpid()) return;
  if (thread_timers) {
    thread_timers->settle();
    thread_timers->close_open_calls();
  }
  ProcessTimers::get().save_sums();
  ProcessTimers::get().journal().close();
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadTimers* thread_timers = nullptr;

ThreadTimers& first_timers() { return ProcessTimers::get().adopt_thread(); }

ProcessTimers& ProcessTimers::get() {
  static auto* const process = new ProcessTimers;
  return *process;
}

ProcessTimers::ProcessTimers()
    : journal_(chosen_journal()),
      has_timeline_(recorders_journal() != nullptr ||
                    (!setting("RANKSIGHT_TRACE").empty() && setting("RANKSIGHT_TRACE") != "0")) {
  timed_process = ::getpid();
}

const Routine& ProcessTimers::routine(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = routines_.find(name); found != routines_.end()) return *found->second;
  auto made = std::make_unique<Routine>(Routine{std::string(name), journal_.define_call(name, nullptr)});
  const std::string_view key = made->name;
  return *routines_.emplace(key, std::move(made)).first->second;
}

void ProcessTimers::note_repair(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  static const bool tells = Launch::of_this_process().rank == 0;
  if (++repairs_[text] == 1 && repairs_.size() <= most_repairs_told && tells) tell_user("warning: " + text + ".");
}

ThreadTimers& ProcessTimers::adopt_thread() {
  Stream& stream = journal_.this_thread();
  if (stream.timers) {
    static_cast<ThreadTimers*>(stream.timers)->start_thread();
  } else {
    const std::scoped_lock lock(mutex_);
    stream.timers = threads_.emplace_back(std::make_unique<ThreadTimers>(*this, &stream)).get();
    stream.on_thread_end = end_of_thread;
  }
  return *(thread_timers = static_cast<ThreadTimers*>(stream.timers));
}

// In ticks, as the best of some batches, so that no more is taken off than was spent.
double ProcessTimers::measure_event_cost() {
  constexpr int batches = 16;
  constexpr int pairs = 64;
  ThreadTimers trial(*this, nullptr);
  Ticks least = ~Ticks{0};
  for (int batch = 0; batch < batches; ++batch) {
    const Ticks before = ticks();
    for (int pair = 0; pair < pairs; ++pair) trial.exit_path(*trial.enter_literal("trial"));
    least = std::min(least, ticks() - before);
  }
  return static_cast<double>(least) / (2 * pairs + 1);
}

ProcessSums ProcessTimers::save_sums() {
  if (thread_timers) thread_timers->settle();
  const Instant now = Instant::now();
  ProcessSums sums{.wall = now.time - start_.time, .cpu = gauges.cpu(true) - cpu_at_start_};
  const double tick =
      now.tick > start_.tick ? static_cast<double>(sums.wall) / static_cast<double>(now.tick - start_.tick) : 1;
  static const double event_cost = measure_event_cost();
  const std::scoped_lock lock(mutex_);
  for (const auto& thread : threads_) {
    const ThreadSums& own = sums.threads.emplace_back(thread->sums(tick, event_cost));
    Payload payload(own.stream, own.start, ticks());
    for (const auto& [parent, routine, calls, wall, cpu, heap] : own.paths) {
      for (const std::uint64_t number : {std::uint64_t{parent + 1}, std::uint64_t{routine->call}, calls,
                                         static_cast<std::uint64_t>(wall), static_cast<std::uint64_t>(cpu), heap}) {
        payload.add(number);
      }
    }
    journal_.define(layout::Definition::totals, payload);
  }
  for (const auto& [text, count] : repairs_) journal_.define(layout::Definition::repair, Payload(text, count));
  sums.repairs = repairs_;
  return sums;
}

}  // namespace ranksight::probe
