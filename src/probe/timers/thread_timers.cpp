#include "probe/timers/thread_timers.hpp"

#include <cmath>
#include <unordered_map>

#include "probe/timers/process_timers.hpp"

namespace ranksight::probe {
namespace {

// The CPU clock is read when this many times its own cost has passed.
constexpr Ticks cpu_reading_spacing = 200;
constexpr Ticks longest_cpu_spacing = 1'000'000;

}  // namespace

ThreadTimers::ThreadTimers(ProcessTimers& process, Stream* stream)
    : process_(process), stream_(stream), start_(ticks()) {
  current_.set(&root_);
  start_thread();
}

void ThreadTimers::start_thread() {
  cpu_read_ = gauges.cpu(process_.counts_all_threads());
  cpu_read_at_ = gauges.monotonic();
  since_.set(read_at_tick_ = ticks());
  due_ = stream_ ? 0 : ~Ticks{0};
  is_running_.set(true);
}

void ThreadTimers::resume(Ticks stopped) {
  const Ticks now = std::max(ticks(), stopped);
  stopped_.add(now - stopped);
  since_.set(now);
}

Path& ThreadTimers::add_path(std::string_view name, Ticks now) {
  static const Routine on_trial;
  book(now);
  const Routine& routine = stream_ ? process_.routine(name) : on_trial;
  const std::scoped_lock lock(mutex_);
  Path& path = paths_.emplace_back();
  path.parent = current_.get();
  path.routine = &routine;
  path.name = stream_ ? routine.name : name;
  if (now < process_.heap().due()) path.heap.set(process_.heap().latest());  // it may never get a sample of its own
  by_name_.add(key_of(name), path);
  resume(now);
  return path;
}

Path& ThreadTimers::look_up(std::string_view name, Ticks now) {
  Path* const known = find(name);
  Path& path = known ? *known : add_path(name, now);
  if (Path* const before = current_.get()->last_child) before->next_sibling = &path;
  return path;
}

Path& ThreadTimers::add_literal(const char* name, Ticks now) {
  Path& path = look_up(name, now);
  by_address_.add(address_key(name), path);
  return path;
}

void ThreadTimers::repair_exit(std::string_view name, Ticks now) {
  const auto quoted = [](std::string_view text) { return "`" + std::string(text) + "`"; };
  const Path* named = current_.get();
  while (named != &root_ && named->name != name) named = named->parent;
  book(now);
  if (named != &root_) {
    for (; current_.get() != named; end(now))
      process_.note_repair(quoted(current().name) + " had no exit, so it ended with " + quoted(name));
    end(now);
  } else if (current_.get() == &root_ || find(name)) {
    process_.note_repair("an exit of " + quoted(name) + " had no enter, and was ignored");
  } else {
    process_.note_repair("an exit of " + quoted(name) + " was taken for that of " + quoted(current().name));
    end(now);
  }
  resume(since_.get());
}

void ThreadTimers::close_open_calls() {
  for (const Ticks now = ticks(); current_.get() != &root_; end(now))
    process_.note_repair("`" + std::string(current().name) + "` had no exit, so it ended with its thread");
  is_running_.set(false);
}

// All that the CPU clock lags behind since its last reading goes to the path that is innermost now.
void ThreadTimers::read_cpu(Ticks now) {
  const Nanoseconds time = gauges.monotonic();
  const Nanoseconds cpu = gauges.cpu(process_.counts_all_threads());
  const auto passed = static_cast<double>(time - cpu_read_at_);
  const double lag = passed - static_cast<double>(cpu - cpu_read_);
  // A thread that lost its core while the timers were stopped has that wait in no path's wall time.
  const double stopped = passed * static_cast<double>(stopped_.get() - stopped_at_reading_) /
                         static_cast<double>(std::max(now, read_at_tick_ + 1) - read_at_tick_);
  current_.get()->off_cpu.add(lag - std::min(std::max(lag, 0.0), stopped));
  stopped_at_reading_ = stopped_.get();
  read_at_tick_ = now;
  cpu_read_ = cpu;
  cpu_read_at_ = time;
  cpu_due_ = now + std::min(cpu_reading_spacing * (std::max(ticks(), now) - now), longest_cpu_spacing);
}

void ThreadTimers::sample(Path& path, Ticks now) {
  HeapSampler& heap = process_.heap();
  const bool reads_cpu = now >= cpu_due_;
  const bool reads_heap = now >= heap.due();
  if (reads_cpu) read_cpu(now);
  if (reads_heap) path.heap.set(std::max(path.heap.get(), heap.sample()));
  if (reads_cpu || reads_heap) resume(since_.get());
  due_ = process_.has_timeline() ? 0 : std::min(cpu_due_, heap.due());
}

void ThreadTimers::attend(Path& path, layout::Event event, Ticks now) {
  if (process_.has_timeline()) {
    if (event == layout::Event::enter) stream_->write(event, stream_->advance(now), path.routine->call);
    if (event == layout::Event::leave) stream_->write(event, stream_->advance(now));
  }
  sample(path, now);
}

void ThreadTimers::note(std::string_view text) {
  const Ticks now = ticks();
  book(now);
  if (process_.has_timeline()) stream_->write_text(layout::Event::note, text, stream_->advance(now));
  sample(*current_.get(), now);
}

void ThreadTimers::settle() {
  const Ticks now = ticks();
  book(now);
  read_cpu(now);
  resume(now);
}

ThreadSums ThreadTimers::sums(double tick, double event_cost) const {
  const std::scoped_lock lock(mutex_);
  std::unordered_map<const Path*, std::size_t> numbers;
  std::vector<std::uint64_t> events(paths_.size());  // each stretch of a path's time holds the cost of one event
  ThreadSums sums{stream_ ? stream_->number : 0, start_};
  std::uint64_t all_events = 0;
  for (const Path& path : paths_) {
    const std::size_t number = numbers[&path] = sums.paths.size();
    const PathSum& sum =
        sums.paths.emplace_back(PathSum{path.parent == &root_ ? PathSum::no_parent : numbers[path.parent], path.routine,
                                        path.calls.get(), 0, 0, path.heap.get()});
    events[number] += sum.calls;
    if (sum.parent != PathSum::no_parent) events[sum.parent] += sum.calls;
    all_events += 2 * sum.calls;
  }
  const Ticks since = since_.get();
  const Ticks open = is_running_.get() ? std::max(ticks(), since) - since : 0;
  for (std::size_t number = 0; const Path& path : paths_) {
    const auto local = static_cast<double>(path.local.get() + (&path == current_.get() ? open : 0));
    const double wall = std::max(0.0, tick * (local - event_cost * static_cast<double>(events[number])));
    const double cpu = std::max(0.0, wall - path.off_cpu.get());
    sums.paths[number].wall = std::llround(wall);
    sums.paths[number++].cpu = std::llround(process_.counts_all_threads() ? cpu : std::min(cpu, wall));
  }
  sums.cost = std::llround(tick * (event_cost * static_cast<double>(all_events) + static_cast<double>(stopped_.get())));
  return sums;
}

}  // namespace ranksight::probe
