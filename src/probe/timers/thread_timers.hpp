#pragma once

#include <mutex>

#include "probe/journal/journal.hpp"
#include "probe/timers/path_tree.hpp"

namespace ranksight::probe {

class ProcessTimers;

// What one thread has measured on one call path, without the timers' own cost.
struct PathSum {
  static constexpr std::size_t no_parent = ~std::size_t{0};

  std::size_t parent = no_parent;  // comes before it
  const Routine* routine = nullptr;
  std::uint64_t calls = 0;
  Nanoseconds wall = 0;  // while it was innermost
  Nanoseconds cpu = 0;
  std::uint64_t heap = 0;  // + 1; 0 for none
};

struct ThreadSums {
  std::uint32_t stream = 0;
  Ticks start = 0;
  std::vector<PathSum> paths{};
  Nanoseconds cost = 0;  // of the timers themselves
};

// Each enter or exit reads the cycle counter once, and books the time since the last to the path that was innermost.
// All else waits until a time is due.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the members of the hot path share a cache line
class ThreadTimers {
 public:
  // Without a stream, it is a trial that records nothing and samples nothing.
  ThreadTimers(ProcessTimers& process, Stream* stream);

  // A name is a C string or a string_view.
  template <class Name>
  Path* enter(Name name) {
    const Ticks now = ticks();
    Path& parent = *current_.get();
    Path* path = parent.last_child ? parent.last_child->next_sibling : nullptr;
    if (!path || !is_same_name(path->name, name)) [[unlikely]] {
      path = &look_up(name, now);
    }
    return begin(*(parent.last_child = path), now);
  }

  // Its address stands for the name.
  Path* enter_literal(const char* name) {
    const Ticks now = ticks();
    Path* const path = by_address_.find(current_.get(), address_key(name), [](const Path&) { return true; });
    return begin(path ? *path : add_literal(name, now), now);
  }

  template <class Name>
  void exit(Name name) {
    const Ticks now = ticks();
    if (current_.get() != &root_ && is_same_name(current_.get()->name, name)) [[likely]] {
      end(now);
    } else {
      repair_exit(name, now);
    }
  }

  void exit_path(const Path& path) {
    const Ticks now = ticks();
    if (current_.get() == &path) [[likely]] {
      end(now);
    } else {
      repair_exit(path.name, now);
    }
  }

  void note(std::string_view text);

  // Runs `work` with the clock stopped.
  template <class Work>
  void off_the_clock(Work work) {
    const Ticks now = ticks();
    book(now);
    work();
    resume(now);
  }

  // These are for the thread itself.
  const Path& current() const { return *current_.get(); }
  void settle();
  void start_thread();
  void close_open_calls();

  // From any thread. `tick` is in nanoseconds, and `event_cost` in ticks.
  ThreadSums sums(double tick, double event_cost) const;

 private:
  static std::uint64_t address_key(const char* name) { return reinterpret_cast<std::uintptr_t>(name); }

  Path* find(std::string_view name) const {
    return by_name_.find(current_.get(), key_of(name), [&](const Path& path) { return is_same_name(path.name, name); });
  }

  void book(Ticks now) {
    const Ticks since = since_.get();
    if (now < since) [[unlikely]] {
      return;  // a slow path has booked up to its own end
    }
    current_.get()->local.add(now - since);
    since_.set(now);
  }

  Path* begin(Path& path, Ticks now) {
    book(now);
    if (now >= due_) [[unlikely]] {
      attend(path, layout::Event::enter, now);
    }
    path.calls.add(1);
    current_.set(&path);
    return &path;
  }

  void end(Ticks now) {
    Path& path = *current_.get();
    book(now);
    if (now >= due_) [[unlikely]] {
      attend(path, layout::Event::leave, now);
    }
    current_.set(path.parent);
  }

  [[gnu::noinline]] Path& look_up(std::string_view name, Ticks now);
  Path& add_path(std::string_view name, Ticks now);
  [[gnu::noinline]] Path& add_literal(const char* name, Ticks now);
  [[gnu::noinline]] void repair_exit(std::string_view name, Ticks now);
  [[gnu::noinline]] void attend(Path& path, layout::Event event, Ticks now);
  void sample(Path& path, Ticks now);
  void read_cpu(Ticks now);
  void resume(Ticks stopped);

  Published<Path*> current_;
  Published<Ticks> since_;
  Ticks due_ = 0;
  PathIndex by_address_;
  PathIndex by_name_;

  ProcessTimers& process_;
  Stream* stream_;
  Ticks start_;
  Ticks cpu_due_ = 0;
  Ticks read_at_tick_ = 0;
  Ticks stopped_at_reading_ = 0;
  Nanoseconds cpu_read_ = 0;
  Nanoseconds cpu_read_at_ = 0;
  Published<Ticks> stopped_;  // all the time in slow paths
  Published<bool> is_running_;

  mutable std::mutex mutex_;  // for adding to `paths_`
  Path root_;
  std::deque<Path> paths_;
};

}  // namespace ranksight::probe
