// What the arguments of a kernel, a copy or a call of the runtime tell.
#pragma once

#include <optional>
#include <string_view>

#include "read/gpu_rows.hpp"

namespace ranksight::chrome {

struct GpuLink {
  std::optional<std::uint64_t> correlation{};
  std::uint64_t size = 0;                     // a copy's bytes, or a kernel's threads
  std::optional<GpuCollective> collective{};  // also of a message
  Operation operation = Operation::collective;
  Rank peer = no_rank;
};

// By the keys of PyTorch's profiler and of XLA's. `arguments` is a JSON object.
std::optional<GpuLink> link_of_call(std::string_view arguments);
std::optional<GpuLink> link_of_gpu_work(std::string_view arguments);

}  // namespace ranksight::chrome
