#include "probe/watch/samples.hpp"

#include <charconv>

#include "probe/journal/system.hpp"

namespace ranksight::probe {
namespace {

Registers registers_in([[maybe_unused]] const ucontext_t& context) {
  Registers registers{};
#ifdef __x86_64__
  constexpr std::array places = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
                                 REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  std::ranges::transform(places, registers.begin(),
                         [&](auto place) { return static_cast<Address>(context.uc_mcontext.gregs[place]); });
#endif
  return registers;
}

// How long the thread has been ready to run, and not running. It is the second of the kernel's figures.
Nanoseconds time_without_core() {
  const int file = system::open("/proc/thread-self/schedstat", O_RDONLY);
  if (file < 0) return 0;
  std::array<char, 80> room{};
  std::string_view figures = system::read_at(file, 0, room);
  system::close(file);
  figures.remove_prefix(figures.find(' ') + 1);
  Nanoseconds time = 0;
  std::from_chars(figures.data(), figures.data() + figures.size(), time);
  return time;
}

}  // namespace

// The kernel's file is read only if the thread has been off its core.
Sampler::Usage Sampler::usage_since_last(Nanoseconds now) {
  constexpr Nanoseconds least_absence = 200'000;
  Usage usage{now, gauges.cpu(false), last_.without_core};
  const Nanoseconds absence = usage.wall - last_.wall - (usage.on_core - last_.on_core);
  if (absence > least_absence) usage.without_core = std::max(usage.without_core, time_without_core());
  const Usage last = std::exchange(last_, usage);
  if (last.wall == 0) return {0, layout::sampling_period, 0};
  const Usage since{
      now - last.wall, usage.on_core - last.on_core,
      std::clamp<Nanoseconds>(usage.without_core - last.without_core, 0, std::max<Nanoseconds>(absence, 0))};
  // A thread that mostly sleeps has gathered these in many short turns, of which this sample knows nothing.
  if (2 * (since.on_core + since.without_core) < since.wall)
    return {since.wall, std::min(since.on_core, 2 * layout::sampling_period), 0};
  return since;
}

void Sampler::note_cores(int core, Stream& samples, FileJournal& journal) {
  constexpr int most_changes = 16;
  if ((std::exchange(core_, core) == core && count_ % 16 != 0) || changes_of_cores_ == most_changes) return;
  cpu_set_t allowed{};
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_EQUAL(&allowed, &allowed_)) return;
  allowed_ = allowed;
  ++changes_of_cores_;
  const std::string_view bits(reinterpret_cast<const char*>(&allowed), sizeof allowed);
  journal.define(layout::Definition::cores,
                 Payload(samples.number - layout::of_samples, bits.substr(0, bits.find_last_not_of('\0') + 1)));
}

void Sampler::take(const ucontext_t& context) {
  constexpr std::uint64_t least_samples_of_a_thread = 3;  // the many that only wake now and then get no lane
  Watch& watch = Watch::of_process();
  ThreadWatch& thread = ThreadWatch::own();
  const Nanoseconds now = gauges.monotonic();
  if (thread.made_tools && !thread.made_tools->for_samples.has_some(now)) return;
  const Usage usage = usage_since_last(now);
  if (thread.is_in_mpi() || watch.is_paused) return;
  StackTable* const table = watch.table(usage.on_core);
  if (!table || (++count_ < least_samples_of_a_thread && !FileJournal::stream_of_this_thread())) return;
  const Ticks tick = ticks();
  ThreadTools& tools = thread.tools(*table);
  const std::uint32_t frame = tools.walker.walk(registers_in(context), watch.python()).frame;
  Stream& samples = table->journal().samples_of_this_thread();
  const int core = ::sched_getcpu();
  samples.write(layout::Event::sample, samples.advance(tick), frame, usage.on_core / 1000, usage.without_core / 1000,
                std::max(core, 0));
  note_cores(core, samples, table->journal());
  tools.for_samples.spend(gauges.monotonic() - now);
}

}  // namespace ranksight::probe
