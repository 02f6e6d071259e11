#pragma once

#include <string_view>
#include <vector>

#include "read/gpu_job/process.hpp"
#include "read/lane_sorter.hpp"

namespace ranksight::gpu_job {

// Of calls with equal times, the earlier kind is outside.
enum class Layer : std::uint8_t { range, library, runtime, system };

// Empty unless both times are valid and in order.
inline std::optional<Window> valid_window(Int128 begin, Int128 end) {
  if (!is_valid_time(begin) || !is_valid_time(end) || end < begin) return std::nullopt;
  return Window{static_cast<Time>(begin), static_cast<Time>(end)};
}

// Hands the events of one file to the job's sorter, many at a time.
class Feed {
 public:
  Feed(Reading& reading, LaneSorter& sorter, ProfiledFile& file) : reading_(reading), sorter_(sorter), file_(file) {}

  FunctionId gpu_function(std::string_view name, GpuWork work);

  void add_call(LaneId thread, const Window& time, FunctionId function, Layer layer) {
    file_.session.cover({time.begin, time.end});
    states_.push_back({thread, {time.begin, time.end, function, raw(layer)}});
    if (states_.size() == batch_size) flush();
  }

  // A correlation of 0 is none. `size` is as in `launched_row`.
  void add_gpu_work(Process& process, LaneId stream, const Window& time, FunctionId function, std::uint64_t correlation,
                    std::uint64_t size);

  // After all kernels and copies of the process. Returns whether the call gave it any of them.
  bool add_launch(Process& process, LaneId thread, Time begin, std::uint64_t correlation);

  void add_row(const Transfer& row) { rows_.push_back(row); }
  void annotate(LaneId lane, const Annotation& annotation);
  void flush();

 private:
  static constexpr std::size_t batch_size = 1024;

  Reading& reading_;
  LaneSorter& sorter_;
  ProfiledFile& file_;
  std::vector<LaneState> states_;
  std::vector<Transfer> rows_;
};

}  // namespace ranksight::gpu_job
