#include "read/recording/polling.hpp"

namespace ranksight::recording {
namespace {

constexpr double longest_spin = 1'000;      // between two polls of a loop that does nothing else
constexpr double most_cpu_a_turn = 10'000;  // of a loop that only polls and yields
constexpr double longest_nap = 500'000;     // a longer sleep may stand for I/O, or for work on a device
constexpr Time least_absorbed = 200'000;
constexpr Time usual_gaps_absorbed = 4;
constexpr Time last_sum_delay = 1'000'000'000;  // the last sum of a killed rank may be this much older than the kill

// A PollSum in nanoseconds.
struct Measures {
  Measures(const layout::PollSum& sum, Time its_length)
      : length(static_cast<double>(its_length)),
        count(static_cast<double>(sum.count)),
        long_gaps(static_cast<double>(sum.long_gaps)),
        sleeps(static_cast<double>(sum.sleeps)),
        inside(length * std::min(1.0, share(sum.inside, sum.length))),
        in_long_gaps(std::min(length - inside, length * share(sum.long_ticks, sum.length))),
        cpu(std::min(length, static_cast<double>(sum.cpu))) {}

  double in_short_gaps() const { return length - inside - in_long_gaps; }
  bool works_in_short_gaps() const {
    return in_short_gaps() > longest_spin * std::max(1.0, count - long_gaps) && in_short_gaps() > length / 4;
  }

  bool has_few_long_gaps() const { return in_long_gaps <= cpu / 4; }

  // The thread slept in them, or another had its core.
  bool idles_in_long_gaps() const {
    const double busy = in_long_gaps - (length - cpu);
    return (2 * sleeps >= long_gaps && busy <= in_long_gaps / 2) || (busy <= cpu / 4 && cpu <= count * most_cpu_a_turn);
  }

  double usual_gap() const {
    return sleeps > 0 ? in_long_gaps / std::max(1.0, long_gaps) : (length - inside) / std::max(1.0, count);
  }

  double length;
  double count;
  double long_gaps;
  double sleeps;
  double inside;
  double in_long_gaps;
  double cpu;
};

}  // namespace

void PollingRun::begin(const PollCall& first) {
  first_ = first;
  is_varied_ = false;
  stretches_.clear();
}

void PollingRun::add(const layout::PollSum& sum) {
  if (!is_going_on()) throw Malformed("a sum of polls follows no poll");
  const Time begin = std::max(last_time(), process_->clock.time_of(sum.begin));
  const Time end = std::max(begin, process_->clock.time_of(sum.begin + sum.length));
  const Measures measures(sum, end - begin);
  Gaps gaps = Gaps::work;
  if (!measures.works_in_short_gaps() && measures.has_few_long_gaps()) {
    gaps = Gaps::waiting;
  } else if (!measures.works_in_short_gaps() && measures.idles_in_long_gaps()) {
    const bool are_long = sum.sleeps > 0 && measures.in_long_gaps > longest_nap * measures.sleeps;
    gaps = are_long ? Gaps::long_sleeps : Gaps::waiting;
  }
  is_varied_ = is_varied_ || sum.is_varied != 0;
  stretches_.push_back({&process_->calls.at(sum.call), begin, end,
                        std::min(end - begin, static_cast<Time>(measures.inside)),
                        static_cast<Time>(std::min(measures.usual_gap(), 0x1p58)), gaps});
}

bool PollingRun::lasts_until(Time job_end) const {
  if (!is_going_on() || stretches_.empty() || process_->file.is_closed() || process_->is_cut_off()) return false;
  const Stretch& last = stretches_.back();
  return last.gaps != Gaps::work && job_end - last.end <= last_sum_delay + usual_gaps_absorbed * last.usual_gap;
}

// A negative `longest_gap` keeps it apart from the call before.
void PollingRun::append(PollCall next, Time longest_gap) {
  PollCall& before = calls_.back();
  const bool is_joined = next.begin - before.end <= longest_gap;
  if (is_joined && next.call->function == before.call->function) {
    before = {next.call, before.begin, next.end};
    return;
  }
  if (is_joined) next.begin = before.end;
  calls_.push_back(next);
}

std::span<const PollCall> PollingRun::lay_out(const std::optional<PollCall>& last, bool is_endless) {
  calls_.assign(1, first_);
  Time absorbed = -1;  // the longest gap that the stretch before takes in
  for (const Stretch& stretch : stretches_) {
    // A loop over several routines waited for what it found.
    const Call* const call = last && is_varied_ ? last->call : stretch.call;
    if (stretch.gaps == Gaps::waiting || (stretch.gaps == Gaps::long_sleeps && (last || is_endless))) {
      absorbed = std::max(least_absorbed, usual_gaps_absorbed * stretch.usual_gap);
      append({call, stretch.begin, stretch.end}, absorbed);
    } else {
      absorbed = -1;
      if (stretch.inside > 0) append({call, stretch.end - stretch.inside, stretch.end}, 0);
    }
  }
  if (last) append(*last, absorbed);
  return calls_;
}

}  // namespace ranksight::recording
