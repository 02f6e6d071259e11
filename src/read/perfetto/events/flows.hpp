#pragma once

#include "read/lane_sorter.hpp"

namespace ranksight::perfetto {

// An event that has a flow's id.
struct FlowStop {
  std::uint64_t id = 0;
  Time time = 0;
  std::uint64_t size = 0;  // of a GPU's work
  LaneId lane{};
  bool is_last = false;
  bool is_gpu_work = false;
};

// The flows of one file. An event does not tell whether others have its id, so they are sorted by it. A flow that
// leads to kernels or copies is their launch.
class Flows {
 public:
  Flows(Reading& reading, LaneSorter& sorter, std::size_t file);

  void add(const FlowStop& stop) { stops_.append(0, stop); }
  void finish();

 private:
  // A GPU's clock may be a little ahead of the call.
  struct ByIdAndTime {
    bool operator()(const FlowStop& one, const FlowStop& other) const {
      if (one.id != other.id) return one.id < other.id;
      return one.is_gpu_work != other.is_gpu_work ? other.is_gpu_work : one.time < other.time;
    }
  };

  void add_rows(const FlowStop& stop, bool leads_to_gpu);
  void flush();

  Needs needs_;
  LaneSorter& sorter_;
  std::uint64_t file_;
  SpillSorter<FlowStop, ByIdAndTime> stops_;
  std::vector<Transfer> rows_;
  std::vector<LaneAnnotation> arrows_;
};

}  // namespace ranksight::perfetto
