#include "base/memory_limit.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <condition_variable>
#include <cstdlib>
#include <utility>

#include "base/alarm.hpp"
#include "base/error.hpp"
#include "base/heap.hpp"
#include "base/scratch_heap.hpp"
#include "base/units.hpp"

namespace ranksight {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t largest_touch = std::int64_t{2} << 20U;
constexpr std::int64_t least_dropped = std::int64_t{128} << 20U;
constexpr std::int64_t least_slack = std::int64_t{24} << 20U;  // comes in while the watcher waits for a busy core
constexpr std::int64_t most_bytes_a_nanosecond = 32;           // that a worker brings in as it reads on

// In bytes.
struct Resident {
  std::int64_t all = 0;
  std::int64_t mapped = 0;  // of files, the program's own among them

  std::int64_t anonymous() const { return all - mapped; }
};

class Keeper {
 public:
  explicit Keeper(const Workspace& workspace) : scratch_(workspace.without_team()) {
    overflow_into(scratch_, note_jump);
  }

  void start(std::uint64_t memory, std::size_t workers) {
    limit_ = static_cast<std::int64_t>(std::min(memory, std::uint64_t{1} << 56U));
    workers_ = static_cast<std::int64_t>(workers);
    MappedFile::release_until([] { return true; });  // so that its first use, which allocates, is not within a look
    at_start_ = resident();
    aim_ = std::clamp(limit_ + limit_ / 4 - least_slack, limit_ - limit_ / 4, limit_);
    trigger_ = aim_ - aim_ / 8;
    look();
  }

  std::uint64_t limit() const { return static_cast<std::uint64_t>(limit_); }

  std::int64_t workers() const { return workers_; }

  // Returns how much more each worker may bring in before the next look.
  std::int64_t look() {
    const std::scoped_lock lock(mutex_);
    Resident now = resident();
    if (now.all > trigger_) now = make_room();
    const std::int64_t of_others = std::max<std::int64_t>(now.anonymous() - heap_bytes(), 0);
    set_heap_room((aim_ - at_start_.mapped) / 8 * 5 - of_others);
    return std::max(aim_ + aim_ / 8 - now.all, limit_ / 16) / workers_;
  }

  // Safe in a signal handler.
  void drop_pages_if_over() const {
    if (resident().all <= aim_) return;
    scratch_.drop_pages();
    MappedFile::release_unless_busy([this] { return has_room(); });
  }

 private:
  Resident resident() const {
    std::array<char, 128> text{};
    if (::pread(sizes_.descriptor(), text.data(), text.size() - 1, 0) <= 0) return {};
    char* next = text.data();
    const auto number = [&] { return std::strtoll(next, &next, 10) * ::getpagesize(); };
    number();
    return {number(), number()};
  }

  // Dropping gigabytes at once would hold up a frame.
  bool has_room() const { return resident().all < aim_ - aim_ / 8 - least_dropped; }

  Resident make_room() {
    scratch_.drop_pages();
    MappedFile::release_until([this] { return has_room(); });
    Resident left = resident();
    anonymous_when_trimmed_ = std::min(anonymous_when_trimmed_, left.anonymous());
    if (left.anonymous() > anonymous_when_trimmed_ + limit_ / 32) {
      ::malloc_trim(0);
      left = resident();
      anonymous_when_trimmed_ = left.anonymous();
    }
    if (const std::int64_t needed = left.anonymous() + at_start_.mapped; needed > limit_ + limit_ / 8) refuse(needed);
    trigger_ = std::clamp(left.all + aim_ / 16, aim_ - aim_ / 8, aim_);
    return left;
  }

  [[noreturn]] void refuse(std::int64_t needed) const {
    set_heap_room(std::numeric_limits<std::int64_t>::max());
    const auto enough = std::bit_ceil(static_cast<std::uint64_t>(needed + needed / 2));
    fmt::print(stderr,
               "{}: this input needs at least {} of memory, which cannot wait in the cache folder, and --memory is {}. "
               "Run the command again with --memory {}M or more.\n",
               program_invocation_short_name, size_text(needed), size_text(limit_), enough >> 20U);
    std::quick_exit(1);
  }

  ScratchHeap scratch_;
  File sizes_{::open("/proc/self/statm", O_RDONLY | O_CLOEXEC), ""};
  std::mutex mutex_;
  std::int64_t limit_ = 0;
  std::int64_t aim_ = 0;  // less than a small limit, to leave `least_slack` below what is promised
  std::int64_t workers_ = 1;
  Resident at_start_;
  std::int64_t trigger_ = 0;
  std::int64_t anonymous_when_trimmed_ = 0;
};

constinit std::atomic<Keeper*> active_keeper = nullptr;

// With a short time slice, Linux 6.12 and later wake a thread on time although all cores are busy.
void ask_to_wake_promptly() {
  struct {
    std::uint32_t size = 48, policy = 0;
    std::uint64_t flags = 0;
    std::int32_t nice = 0;
    std::uint32_t priority = 0;
    std::uint64_t slice = 100'000, deadline = 0, period = 0;
  } attributes;
  attributes.nice = ::nice(0);
  ::syscall(SYS_sched_setattr, 0, &attributes, 0);
}

// In nanoseconds, of all threads but this one.
std::int64_t others_cpu_time() {
  const auto time_of = [](clockid_t clock) {
    timespec time{};
    ::clock_gettime(clock, &time);
    return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
  };
  return time_of(CLOCK_PROCESS_CPUTIME_ID) - time_of(CLOCK_THREAD_CPUTIME_ID);
}

// Whether the process has done next to nothing for a second, as a viewer does that nobody looks at.
class Idleness {
 public:
  bool holds() {
    constexpr std::int64_t next_to_nothing = 5'000'000;
    const auto now = std::chrono::steady_clock::now();
    const bool is_due = now - since_ > 1s;
    if (!is_due && !holds_) return false;
    const std::int64_t used = others_cpu_time();
    holds_ = used - used_ < next_to_nothing;
    if (is_due || !holds_) std::tie(since_, used_) = std::pair(now, used);
    return holds_;
  }

 private:
  std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
  std::int64_t used_ = 0;
  bool holds_ = false;
};

void stand_in_for_watcher() {
  if (const Keeper* const keeper = active_keeper) keeper->drop_pages_if_over();
}

// With all cores busy, this thread can be kept waiting for a tick of the scheduler, in which the workers map tens of
// megabytes. An alarm then has them drop the pages themselves.
void watch(const std::stop_token& stop, Keeper* keeper) {
  constexpr std::chrono::nanoseconds shortest_nap = 200us;
  constexpr std::int64_t most_in_a_delay = std::int64_t{256} << 20U;
  ask_to_wake_promptly();
  alarms::on_ring(stand_in_for_watcher);
  std::mutex mutex;
  std::condition_variable_any wake_up;
  Idleness idleness;
  bool was_tight = false;
  for (std::unique_lock lock(mutex); !stop.stop_requested();) {
    const std::int64_t room = keeper->look();
    const std::chrono::nanoseconds safe(room / most_bytes_a_nanosecond);
    const bool is_idle = idleness.holds();
    const auto nap = std::clamp<std::chrono::nanoseconds>(safe, is_idle ? 20ms : shortest_nap, 100ms);
    const bool is_tight = !is_idle && room * keeper->workers() < most_in_a_delay;
    if (is_tight) alarms::set(nap + shortest_nap, 2 * shortest_nap);
    if (was_tight && !is_tight) alarms::set({}, {});
    was_tight = is_tight;
    wake_up.wait_for(lock, stop, nap, [] { return false; });
  }
  alarms::set({}, {});
}

}  // namespace

MemoryLimit::MemoryLimit(const Workspace& workspace, std::size_t workers) {
#ifdef RANKSIGHT_SANITIZED
  return;  // most of the memory is the sanitizer's
#endif
  // Each arena of malloc keeps up to twice this of what is freed, and only the first can be made to give it back.
  const auto kept = static_cast<int>(std::min<std::uint64_t>(workspace.memory / 8, 16U << 20U));
  ::mallopt(M_MMAP_THRESHOLD, kept);
  ::mallopt(M_TRIM_THRESHOLD, 2 * kept);
  ::mallopt(M_ARENA_MAX, static_cast<int>(std::clamp<std::uint64_t>(workspace.memory >> 27U, 1, 1024)));
  static auto* const keeper = new Keeper(workspace);  // never destroyed, since anything may lie in its heap
  keeper->start(workspace.memory, workers);
  active_keeper = keeper;
  alarms::listen();
  watcher_ = std::jthread(watch, keeper);
}

MemoryLimit::~MemoryLimit() {
  active_keeper = nullptr;
  watcher_ = {};
  set_heap_room(std::numeric_limits<std::int64_t>::max());
}

void require_memory(std::uint64_t count, std::uint64_t bytes_each, std::string_view things) {
  const Keeper* const keeper = active_keeper;
  if (!keeper || count * bytes_each <= keeper->limit()) return;
  throw Error(
      fmt::format("this input has over {} {}, which do not fit in --memory {}M. Run the command again with {}M for "
                  "each million of them.",
                  count_text(keeper->limit() / bytes_each), things, keeper->limit() >> 20U, bytes_each));
}

void note_jump() {
  static constinit thread_local std::int64_t room = 0;
  room -= largest_touch;
  if (room > 0) return;
  Keeper* const keeper = active_keeper;
  if (keeper) alarms::listen();
  room = keeper ? keeper->look() / 2 : std::int64_t{1} << 30U;
}

}  // namespace ranksight
