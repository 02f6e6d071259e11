#pragma once

#include "verdict/evidence/gpu_excess.hpp"

namespace ranksight {

// One GPU, or the host that feeds it, holds the others up. Of several, the facts are of the slowest.
struct SlowGpu {
  static constexpr std::string_view kind = "slow_rank";
  static std::vector<Found<SlowGpu>> find(const Evidence& evidence);

  enum class Reason : std::uint8_t {
    same_kernels,   // as many and as large, but slower
    unknown_sizes,  // as many
    more_kernels,   // or other ones
    larger_kernels,
    host,
  };

  Rank rank = 0;
  std::optional<std::int32_t> device{};  // if its rank has several
  Reason reason = Reason::host;
  std::size_t slow_gpus = 1;
  Time load = 0;
  Time usual = 0;
  double more_work = 1;  // times the usual launches or threads
  std::size_t slow_steps = 0;
  std::size_t steps = 0;
  std::vector<NamedActivity> excesses{};  // at least one
};

// Many GPUs have more load than the rest, or which ones do keeps changing.
struct UnevenGpus {
  static constexpr std::string_view kind = "imbalance";
  static std::vector<Found<UnevenGpus>> find(const Evidence& evidence);

  bool moves = false;
  Time mean = 0;
  Time most = 0;
  Time least = 0;
  std::string waiting_in{};  // may be empty
};

}  // namespace ranksight
