// What hosts do while their GPUs are idle.
#pragma once

#include "verdict/evidence/gpu_excess.hpp"

namespace ranksight {

struct GpuIdleness {
  Int128 idle = 0;
  std::vector<NamedActivity> activities{};  // the greatest few, and at least one
};

struct InputBound : GpuIdleness {
  static constexpr std::string_view kind = "input_bound";
  static std::vector<Found<InputBound>> find(const Evidence& evidence);
};

struct GpusAwaitFiles : GpuIdleness {
  static constexpr std::string_view kind = "io_bound";
  static std::vector<Found<GpusAwaitFiles>> find(const Evidence& evidence);
};

// Copies between host and GPU that no kernel hides.
struct ExposedCopies : GpuIdleness {
  static constexpr std::string_view kind = "exposed_copies";
  static std::vector<Found<ExposedCopies>> find(const Evidence& evidence);
};

struct LaunchBound : GpuIdleness {
  static constexpr std::string_view kind = "launch_bound";
  static std::vector<Found<LaunchBound>> find(const Evidence& evidence);

  enum class Reason : std::uint8_t {
    many_launches,
    one_function,
    long_work,  // in several functions
    synchronisation,
    pageable_copies,
    turnaround,  // the gaps lie between kernels that are all launched
    held,        // the same, and they are too long for that
  };

  Reason reason = Reason::many_launches;
  std::uint64_t launches = 0;  // over all GPUs
  Int128 busy = 0;
  std::optional<NamedActivity> stall{};  // where the host synchronises, if that costs much
  std::uint64_t stalls = 0;
  Time saving_without_stalls = 0;
  bool has_python_frames = false;
};

}  // namespace ranksight
