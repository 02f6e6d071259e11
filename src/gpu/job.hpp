#pragma once

#include "causes/wait_states.hpp"
#include "gpu/frames.hpp"
#include "gpu/rank_work.hpp"

namespace ranksight {

// The work of all ranks of a GPU job, and the part of it that is judged. Every process of a team has all of it.
struct GpuJob {
  struct Gpu {
    std::uint32_t rank = 0;
    std::uint32_t place = 0;  // among its rank's
  };

  // None if no chosen rank runs a kernel. `step` is as for Host.
  static std::optional<GpuJob> of(const Scope& scope, const WaitStates& waits, const std::string& step);

  std::vector<PathMeaning> paths{};
  std::vector<RankWork> ranks{};  // with the stretches of the judged time alone
  std::vector<Gpu> gpus{};
  std::vector<std::vector<Window>> judged{};  // by rank; rising
  std::vector<std::int64_t> step_numbers{};   // rising; none without steps

  std::span<const GpuStretch> stretches_of(const Gpu& gpu) const { return ranks[gpu.rank].stretches[gpu.place]; }

  // The place in `step_numbers` of the step that has launched its operation, or else 0.
  std::size_t step_of(std::uint32_t rank, const GpuStretch& stretch) const;

  bool is_judged(std::uint32_t rank, Time time) const;
};

}  // namespace ranksight
