#pragma once

#include <optional>
#include <vector>

#include "read/chrome/arguments.hpp"
#include "read/lane_sorter.hpp"

namespace ranksight::chrome {

struct GpuEvent {
  LaneState call;
  std::optional<GpuLink> link;
};

// Passes on the kernels and copies of one stream, and mends those of absurd length. A profiler that loses the end of a
// kernel has it run over all later ones, so each waits here until the next shows that it does not.
class Stream {
 public:
  Stream(std::vector<LaneState>& states, std::vector<Transfer>& rows, Extent& extent)
      : states_(states), rows_(rows), extent_(extent) {}

  void add(const GpuEvent& event);

  // Before any other call of the lane, so that calls with the same times keep their order.
  void flush();

  // `others` are the times of all else in the file. Returns how many it has mended.
  std::uint64_t finish(const Extent& others);

 private:
  struct Overrunning {
    GpuEvent event;
    Time next_begin = 0;
    std::uint64_t passed_before = 0;
  };

  void pass_on(const GpuEvent& event);

  std::vector<LaneState>& states_;
  std::vector<Transfer>& rows_;
  Extent& extent_;
  std::optional<GpuEvent> latest_;
  std::vector<Overrunning> overrunning_;  // each outlasts the next
  std::uint64_t passed_ = 0;
  Time last_end_ = -time_limit;  // of those passed on
};

}  // namespace ranksight::chrome
