// Which of a run of polls is waiting, and which is work with a poll now and then.
#pragma once

#include "read/recording/process.hpp"

namespace ranksight::recording {

struct PollCall {
  const Call* call;
  Time begin;
  Time end;
};

class PollingRun {
 public:
  explicit PollingRun(const Process& process) : process_(&process) {}

  // A new run, from its first poll.
  void begin(const PollCall& first);
  void add(const layout::PollSum& sum);
  void clear() { first_.call = nullptr; }

  bool is_going_on() const { return first_.call != nullptr; }
  bool is_varied() const { return is_varied_; }
  Time last_time() const { return stretches_.empty() ? first_.end : stretches_.back().end; }

  // For the last run of a thread: whether it still waited when the job's records end.
  bool lasts_until(Time job_end) const;

  // The calls that stand for the run, in order. The first begins with the first poll, and has its function.
  // `last` is the poll that ends the run, if one does; it is the end of the last call, and lends it its site.
  std::span<const PollCall> lay_out(const std::optional<PollCall>& last, bool is_endless);

 private:
  enum class Gaps : std::uint8_t { work, waiting, long_sleeps };

  struct Stretch {
    const Call* call;
    Time begin;
    Time end;
    Time inside;  // its polls
    Time usual_gap;
    Gaps gaps;
  };

  void append(PollCall next, Time longest_gap);

  const Process* process_;
  PollCall first_{};
  bool is_varied_ = false;
  std::vector<Stretch> stretches_;
  std::vector<PollCall> calls_;
};

}  // namespace ranksight::recording
