#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include <tuple>
#include "read/chrome/envelope.hpp"
#include "read/chrome/events.hpp"
#include "read/chrome/pairs.hpp"

namespace ranksight::chrome {

// One pid and tid of one file.
struct Thread {
  std::optional<LaneId> lane;  // unless it has only metadata
  Extent extent;
  bool has_states = false;
  bool is_gpu = false;
  std::string name;

  // Its earliest call.
  Time first_begin = time_limit;
  FunctionId first_function = FunctionId::idle;
  std::uint64_t first_name = 0;  // a hash, which unlike an id is the same in every process

  static auto members(auto& self) {
    return std::tie(self.lane, self.extent, self.has_states, self.is_gpu, self.name, self.first_name);
  }
};

// All that is known of a file once it is read.
struct FileSummary {
  Place place;
  Header header;                                                  // with the rank that the file's name gives
  std::map<std::pair<std::string, std::string>, Thread> threads;  // by pid and tid
  std::set<std::string> gpu_pids;
  std::vector<FunctionId> kernels;
  Time late_shift = 0;          // what its times lack, because its base time came after them
  Extent steps;                 // the numbers of PyTorch's steps
  std::size_t first_cycle = 0;  // the place of the first file of its process

  // PyTorch traces one process, and gives further pids to its GPUs and to the profiler itself.
  bool is_pytorch() const;

  // Without `late_shift`.
  Extent extent() const;

  static auto members(auto& self) {
    return std::tie(self.place, self.header, self.threads, self.gpu_pids, self.late_shift, self.steps);
  }
};

// Sends the events of one file on to the sorter, from one thread at a time.
class TraceFile {
 public:
  TraceFile(Reading& reading, LaneSorter& sorter, Pairs& pairs, FileSummary& summary)
      : reading_(reading), sorter_(sorter), pairs_(pairs), summary_(summary) {}

  // `header` is what has been met of it so far.
  void add(EventBatch& batch, const Header& header);
  void finish(const Header& header);
  void note(const Flaw& flaw) { reading_.trace.diagnostics.note(flaw, summary_.place); }

 private:
  Thread& thread_of(EventBatch::ThreadIds& ids);
  FunctionId function_of(const Event& event, EventBatch::Name& name, Thread& thread);
  void note_step(std::string_view name);
  void add_metadata(const Event& event, EventBatch::Known& known);
  void add_record(const Event& event, EventBatch& batch, std::size_t index);
  void annotate(const Event& event, LaneId lane, const EventBatch& batch, std::size_t index);

  Reading& reading_;
  LaneSorter& sorter_;
  Pairs& pairs_;
  FileSummary& summary_;
  std::optional<Time> base_time_;  // as known at the first event
  std::vector<LaneState> states_;
  std::vector<LaneAnnotation> annotations_;
  std::vector<Mark> call_marks_;
  std::vector<Mark> span_marks_;
};

}  // namespace ranksight::chrome
