#include "probe/recorder/poll_run.hpp"

#include <sys/resource.h>

namespace ranksight::probe {

PollRun::Usage PollRun::Usage::now() {
  rusage usage{};
  ::getrusage(RUSAGE_THREAD, &usage);
  return {static_cast<std::uint64_t>(usage.ru_nvcsw), static_cast<std::uint64_t>(gauges.cpu(false))};
}

void PollRun::begin(Stream& stream, std::uint64_t question, void (*ends_run)(Stream&)) {
  question_ = question;
  origin_ = last_end_ = stream.latest;
  is_summing_ = false;
  open_.reset();
  stream.hold(write_first_ = ends_run);
}

void PollRun::count_gap(Ticks until) {
  const Ticks gap = until - std::exchange(last_end_, until);
  ++streak_;
  if (gap <= layout::PollSum::longest_short_gap) return;
  ++sum_.long_gaps;
  sum_.long_ticks += gap;
  streak_ = 0;
}

// About every 20 ms, so that a killed job shows that it polls. Also where work between polls gives way to a tight loop.
bool PollRun::is_sum_due() const {
  const Ticks longest = has_cycle_counter ? 50'000'000 : 20'000'000;
  constexpr std::uint64_t tight_loop = 64;
  return last_end_ - origin_ - sum_.begin > longest || (streak_ == tight_loop && sum_.long_ticks > longest / 50);
}

void PollRun::count_failure(Stream& stream, std::uint64_t question) {
  if (!open_) return;
  const auto [call, entered] = *open_;
  open_.reset();
  if (std::exchange(is_summing_, true)) {
    count_gap(entered);
  } else {
    sum_ = {.begin = entered - origin_};
    usage_ = Usage::now();
  }
  last_end_ = std::max(ticks(), entered);
  sum_.call = call;
  sum_.is_varied |= question == question_ ? 0U : 1U;
  ++sum_.count;
  sum_.inside += last_end_ - entered;
  if (!is_sum_due()) return;
  stream.hold(nullptr);
  write_sum(stream, Usage::now());
  stream.hold(write_first_);
}

void PollRun::write_sum(Stream& stream, Usage usage) {
  const auto since = [&](std::uint64_t now, std::uint64_t before) {
    return sum_.long_gaps == 0 ? 0 : now - std::min(now, before);
  };
  stream.write(layout::Event::polls, sum_.begin, last_end_ - origin_ - sum_.begin, sum_.call, sum_.is_varied,
               sum_.count, sum_.inside, sum_.long_gaps, sum_.long_ticks, since(usage.sleeps, usage_.sleeps),
               since(usage.cpu, usage_.cpu));
  sum_ = {.begin = last_end_ - origin_, .call = sum_.call, .is_varied = sum_.is_varied};
  usage_ = usage;
}

// The program has what it waited for, so the kernel is asked only if there are long gaps to explain.
void PollRun::end(Stream& stream) {
  if (std::exchange(write_first_, nullptr) == nullptr) return;
  stream.hold(nullptr);
  if (is_summing_ && open_) count_gap(open_->entered);
  if (is_summing_ && last_end_ - origin_ > sum_.begin) write_sum(stream, sum_.long_gaps == 0 ? Usage{} : Usage::now());
  if (open_) stream.write(layout::Event::last_poll, open_->entered - origin_, open_->call);
  open_.reset();
}

}  // namespace ranksight::probe
