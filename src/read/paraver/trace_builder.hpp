#pragma once

#include <optional>
#include <vector>

#include "base/input.hpp"
#include "read/lane_sorter.hpp"
#include "read/paraver/header.hpp"
#include "read/paraver/labels.hpp"
#include "read/paraver/records.hpp"
#include "read/sharing.hpp"

namespace ranksight::paraver {

// Turns the records of one trace, in the order of the file, into lanes: where several read it, into those of this
// process.
class TraceBuilder {
 public:
  TraceBuilder(const Input& input, const Labels& labels, Reading& reading, const Readers& readers);

  void add(const Records& shard);
  void finish();

 private:
  using Numbers = std::span<const std::uint64_t>;

  struct Thread {
    LaneId lane;
    Rank rank;
    bool is_own;
    Extent extent{};
    const std::string* call = nullptr;  // the MPI call that it is in
    Transfer collective{};              // when that call began, and what is known of it if it is a collective
  };

  void begin(std::string_view header_line);
  bool add_record(const Record& record, Numbers numbers);

  bool add_state(Thread& thread, Numbers numbers);
  bool add_events(Thread& thread, Numbers numbers);
  bool add_message(Thread& sender, Numbers numbers, std::uint64_t number);
  void switch_call(Thread& thread, Time time, std::uint64_t type, std::uint64_t value);
  FunctionId function_of(std::uint64_t state);

  // Null unless the header has such a CPU, application, task and thread.
  Thread* thread_at(Numbers place);
  std::optional<Time> time_of(std::uint64_t ticks) const;

  const Input& input_;
  const Labels& labels_;
  Reading& reading_;
  Readers readers_;
  LaneSorter sorter_;
  std::map<std::string, std::uint32_t> colours_;  // by the name of a state
  std::optional<Header> header_;
  std::vector<std::vector<std::vector<Thread>>> threads_;  // by application and task
  IntegerMap<FunctionId> functions_;
  std::uint64_t lines_ = 0;
  std::uint64_t messages_ = 0;
  bool cut_ = false;
  std::vector<LaneState> states_;
  std::vector<Transfer> transfers_;
  std::vector<LaneAnnotation> annotations_;
};

}  // namespace ranksight::paraver
