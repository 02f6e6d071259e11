// Perfetto's events do not say what runs on a GPU. These are the conventions of rocprofv3, of rocpd's converter, and
// of rocprof-sys, which was Omnitrace.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/functions.hpp"

namespace ranksight::perfetto {

// By an event's category.
enum class RocmRole : std::uint8_t { none, host_call, gpu_work };
RocmRole rocm_role_of(std::string_view category);

enum class RocmArgument : std::uint8_t { none, agent, source_agent, target_agent, size, correlation };
RocmArgument rocm_argument_of(std::string_view name);

// What a track's name tells.
struct RocmTrack {
  enum class Kind : std::uint8_t { none, stream, queue, copies };

  Kind kind = Kind::none;
  std::int32_t device = -1;
  std::int64_t number = 0;         // among the GPU's of its kind, or a thread's id
  bool has_other_numbers = false;  // its copies name a GPU by another number than kernels do
};
RocmTrack rocm_track_of(std::string_view name);

struct GpuFunction {
  std::string_view name;
  GpuWork work = GpuWork::kernel;
};
GpuFunction gpu_function_of(std::string_view name);

// 2 of "Agent-2", and 64 of "(8,8,1)".
std::uint64_t product_of_numbers(std::string_view text);

}  // namespace ranksight::perfetto
