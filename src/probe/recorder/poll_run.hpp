#pragma once

#include <optional>

#include "probe/journal/journal.hpp"

namespace ranksight::probe {

// Polls of one thread that find nothing, with no other record between them. The first is written whole and the others
// are summed, since a program can make ten million a second. The reader tells from the sums whether the thread waited.
class PollRun {
 public:
  bool is_going_on() const { return write_first_ != nullptr; }

  // After the first poll's records. `question` stands for its site and for what it asks; `ends_run` must call `end`.
  void begin(Stream& stream, std::uint64_t question, void (*ends_run)(Stream&));

  // A further poll has begun. It is written only if the run ends before it has failed.
  void defer(std::uint32_t call, Ticks entered) { open_ = {call, std::max(entered, last_end_)}; }
  void count_failure(Stream& stream, std::uint64_t question);

  // Writes what is not written yet. It does nothing if no run is going on.
  void end(Stream& stream);

 private:
  struct OpenPoll {
    std::uint32_t call;
    Ticks entered;
  };
  struct Usage {
    std::uint64_t sleeps = 0;
    std::uint64_t cpu = 0;

    static Usage now();
  };

  void count_gap(Ticks until);
  bool is_sum_due() const;
  void write_sum(Stream& stream, Usage usage);

  void (*write_first_)(Stream&) = nullptr;
  std::uint64_t question_ = 0;
  Ticks origin_ = 0;    // the end of the first poll
  Ticks last_end_ = 0;  // of the last
  std::optional<OpenPoll> open_;
  bool is_summing_ = false;  // from the second poll on
  layout::PollSum sum_;
  Usage usage_;               // when the sum began
  std::uint64_t streak_ = 0;  // short gaps since the last long one
};

}  // namespace ranksight::probe
