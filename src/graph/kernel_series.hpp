// Which kernels of different GPUs are one collective.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "model/ids.hpp"

namespace ranksight {

struct CollectiveKernel {
  Window time{};               // on its rank's own clock
  std::uint32_t sequence = 0;  // 0 if unknown
  bool is_loose = false;       // it may end long before the others of its collective
  std::uint32_t meeting = 0;
};

// The collectives that one GPU runs on one communicator, or else under one name, by their begin.
struct KernelSeries {
  std::uint64_t key = 0;    // the same for those that may meet
  std::uint64_t clock = 0;  // the same for those that surely have one clock; else 0
  bool is_by_name = false;
  std::vector<CollectiveKernel> kernels{};

  static auto members(auto& self) { return std::tie(self.key, self.clock, self.is_by_name, self.kernels); }
};

// Sets each kernel's `meeting`, counting from 0, and returns how many there are.
//
// Sequence numbers decide where there are any. Else the nth kernels are one collective, unless their times refute that:
// the ranks may begin to trace at different collectives, and one name may stand for groups that never meet. Kernels
// that are left over, such as a pipeline's nameless sends and receives, meet those that end when they do.
std::uint64_t match_kernels(std::span<KernelSeries> all);

}  // namespace ranksight
