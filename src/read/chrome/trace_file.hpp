#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <tuple>
#include "read/chrome/envelope.hpp"
#include "read/chrome/events.hpp"
#include "read/chrome/pairs.hpp"
#include "read/chrome/stream.hpp"
#include "read/readers.hpp"

namespace ranksight::chrome {

// One pid and tid of one file.
struct Thread {
  std::optional<LaneId> lane;  // unless it has only metadata
  std::uint32_t reader =
      no_reader;  // the process that has its events, and whose id `lane` is until the lanes are pooled
  Extent extent;
  bool has_states = false;
  bool is_gpu = false;
  bool is_host = false;     // it has calls that only a host makes
  bool drives_gpu = false;  // it calls a GPU's runtime
  bool has_gpu_work = false;
  Stream* stream = nullptr;                 // while its file is read, if it has kernels or copies
  std::optional<bool> has_plain_kernels{};  // its calls are kernels and copies, though they have no such category
  std::string name;

  // Its earliest call.
  Time first_begin = time_limit;
  FunctionId first_function = FunctionId::idle;
  std::uint64_t first_name = 0;  // a hash, which unlike an id is the same in every process

  static auto members(auto& self) {
    return std::tie(self.lane, self.reader, self.extent, self.has_states, self.is_gpu, self.is_host, self.drives_gpu,
                    self.has_gpu_work, self.name, self.first_name);
  }
};

// All that is known of a file once it is read.
struct FileSummary {
  Place place;
  Header header;                                                  // with the rank that the file's name gives
  std::map<std::pair<std::string, std::string>, Thread> threads;  // by pid and tid
  std::map<std::string, std::int32_t> gpu_pids;                   // with the GPU's number
  std::map<std::string, std::string> process_names;               // by pid
  std::map<std::string, Rank> merged_ranks;  // by pid, if the file holds several ranks of a GPU job
  bool has_tensors = false;                  // its pids are Horovod's tensors
  std::vector<std::pair<FunctionId, GpuWork>> gpu_work;
  std::vector<FunctionId> collective_kernels;
  Time late_shift = 0;          // what its times lack, because its base time came after them
  Extent steps;                 // the numbers of PyTorch's steps
  std::size_t first_cycle = 0;  // the place of the first file of its process

  // PyTorch traces one process, and gives further pids to its GPUs and to the profiler itself.
  bool is_pytorch() const;

  // Its pids are parts of one process: GPUs, a profiler's sections, or tensors.
  bool is_of_one_process() const;

  bool is_on_gpu(const std::string& pid, const Thread& thread) const {
    return thread.is_gpu || (!thread.is_host && gpu_pids.contains(pid));
  }

  // Without `late_shift`.
  Extent extent() const;

  static auto members(auto& self) {
    return std::tie(self.place, self.header, self.threads, self.gpu_pids, self.process_names, self.merged_ranks,
                    self.has_tensors, self.late_shift, self.steps);
  }
};

// Sends the events of one file on to the sorter, from one thread at a time. Where several read it together, each
// process sends those of its own threads, and all end with the same summary.
class TraceFile {
 public:
  TraceFile(Reading& reading, const Readers& readers, LaneSorter& sorter, Pairs& pairs, FileSummary& summary)
      : reading_(reading), readers_(readers), sorter_(sorter), pairs_(pairs), summary_(summary) {}

  const Readers& readers() const { return readers_; }

  // The one process that needs the event, if that is known. Any thread may ask, while none adds.
  std::uint32_t sole_reader_of(const Event& event, EventBatch& batch);

  // Whether a batch may lack the events of other processes: nothing is left to learn from the file's first ones.
  bool can_take_parts() const { return usual_time_ != 0; }

  // `header` is what has been met of it so far.
  void add(EventBatch& batch, const Header& header);
  void finish(const Header& header);

  // Of a flaw that all its readers meet.
  void note(const Flaw& flaw) {
    if (readers_.leads()) reading_.trace.diagnostics.note(flaw, summary_.place);
  }

 private:
  void note(const Flaw& flaw, const Event& event, EventBatch& batch);
  std::uint32_t reader_of(const Event& event, EventBatch& batch);
  void pool_threads();
  Thread& thread_of(EventBatch::ThreadIds& ids);
  FunctionId function_of(const Event& event, EventBatch::Name& name, Thread& thread);
  void note_name(std::string_view name);
  bool has_lost_its_time(const Event& event, const EventBatch& batch);
  GpuWork gpu_work_of(const Event& event, const EventBatch::Name& name, EventBatch::ThreadIds& ids) const;
  void add_gpu_work(const Event& event, EventBatch& batch, GpuWork work);
  void add_call(const Event& event, EventBatch& batch);
  void finish_streams();
  void add_metadata(const Event& event, EventBatch::Known& known);
  void add_record(const Event& event, EventBatch& batch, std::size_t index);
  void annotate(const Event& event, LaneId lane, const EventBatch& batch, std::size_t index);

  Reading& reading_;
  Readers readers_;
  LaneSorter& sorter_;
  Pairs& pairs_;
  FileSummary& summary_;
  std::optional<Time> base_time_;  // as known at the first event
  std::vector<LaneState> states_;
  std::vector<Transfer> rows_;
  std::deque<Stream> streams_;
  Time usual_time_ = 0;  // of some event, without the base time
  std::vector<LaneAnnotation> annotations_;
  std::vector<Mark> call_marks_;
  std::vector<Mark> span_marks_;
};

}  // namespace ranksight::chrome
