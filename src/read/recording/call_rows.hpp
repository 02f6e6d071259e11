#pragma once

#include <unordered_map>

#include "read/lane_writer.hpp"
#include "read/recording/series.hpp"

namespace ranksight::recording {

// Of a record that is no collective's.
Operation operation_of(layout::Event kind);

// Makes the transfers of one thread's calls. They are held until it is known how their call ends.
class CallRows {
 public:
  struct OpenCall {
    const Call* call;
    std::uint64_t tick;  // what the `ago` of its records counts from
    Time entered;
    std::size_t first_start;
    std::size_t first_completion;
    bool is_cut;  // by a hole, which may have its records
  };

  CallRows(const Member& member, const Series& series, const Trace& trace, LaneWriter& writer)
      : member_(member), series_(series, member), trace_(trace), writer_(writer) {}

  OpenCall open(const Call& call, std::uint64_t tick, Time time, bool resumes) const {
    return {&call, tick, time, starts_.size(), completions_.size(), resumes};
  }

  // These take the innermost call, and the time of the thread's latest step.
  void add(const Event& event, const OpenCall& open, Time now);
  void fail(const OpenCall& open, Time now);
  void close(const OpenCall& open, Time now, Time end);

  // A collective that has not ended well says nothing of when the others came.
  void unmatch_collective(const OpenCall& open, Time now);

  // Where a hole begins, which has the call's end. What the call has completed is matched with nothing.
  void interrupt(OpenCall open, Time now);

  std::uint64_t unknown_peers() const { return unknown_peers_; }

 private:
  void add_collective(const Event& event, const OpenCall& open, Transfer row);
  void end_collective(const Event& event, Transfer row);
  void add_signals(const Communicator& communicator, Operation operation, Transfer row);
  void hold(const Transfer& row) { (row.completes() ? completions_ : starts_).push_back(row); }

  const Member& member_;
  Series::Cursor series_;
  const Trace& trace_;
  LaneWriter& writer_;
  std::vector<Transfer> starts_;
  std::vector<Transfer> completions_;                    // they take the time of their call's end
  std::unordered_map<std::uint64_t, Transfer> started_;  // non-blocking collectives, by tag
  std::uint64_t unknown_peers_ = 0;
};

}  // namespace ranksight::recording
