#pragma once

#include "base/spill_sorter.hpp"
#include "read/gpu_job/feed.hpp"
#include "read/rocprof/records.hpp"

namespace ranksight::rocprof {

// Writes the records of one process. Those that come before what they depend on are kept until the end.
class ProcessWriter {
 public:
  ProcessWriter(Reading& reading, gpu_job::Feed& feed, gpu_job::Process& process, Tables& tables, Time shift);

  // The agents, the kernels and the strings are all in the tables.
  void use_tables();

  void add(Section section, std::span<const GpuRecord> records);

  // Returns how many records made no sense.
  std::uint64_t finish();

 private:
  struct AsTheyCame {
    bool operator()(const Record& /*one*/, const Record& /*other*/) const { return false; }
  };

  struct KnownKernel {
    FunctionId function;
    bool is_copy;
  };

  std::optional<Window> window_of(const Record& record) const;
  const std::string* operation_of(const Record& record) const;
  std::optional<FunctionId> function_of(const Record& record);
  const KnownKernel* kernel_of(const GpuRecord& record);
  void write(const GpuRecord& record, Section section);
  bool write_kernel(const GpuRecord& record);
  bool write_copy(const GpuRecord& record);
  bool write_call(const Record& record, Section section);

  Trace& trace_;
  gpu_job::Feed& feed_;
  gpu_job::Process& process_;
  SpillSorter<GpuRecord, AsTheyCame> gpu_records_;  // by section
  SpillSorter<Record, AsTheyCame> calls_;
  Tables& tables_;
  Time shift_;  // is added to all times
  bool needs_launches_;
  bool has_tables_ = false;
  std::uint64_t damaged_ = 0;
  IntegerMap<KnownKernel> kernels_;
  IntegerMap<FunctionId> operations_;
  std::array<std::optional<FunctionId>, 3> copies_;  // by direction
};

}  // namespace ranksight::rocprof
