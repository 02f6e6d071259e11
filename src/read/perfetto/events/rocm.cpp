#include "read/perfetto/events/rocm.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.hpp"

namespace ranksight::perfetto {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

void for_each_number(std::string_view text, auto visit) {
  constexpr std::string_view digits = "0123456789";
  for (std::size_t begin = text.find_first_of(digits); begin != std::string_view::npos;) {
    const std::size_t end = text.find_first_not_of(digits, begin);
    visit(parse_integer<std::int32_t>(text.substr(begin, end - begin)).value_or(0));
    begin = text.find_first_of(digits, end);
  }
}

}  // namespace

RocmRole rocm_role_of(std::string_view category) {
  if (is_one_of(category, {"kernel_dispatch", "memory_copy", "rocm_kernel_dispatch", "rocm_memory_copy",
                           "rocm_hip_stream", "device_hip"}))
    return RocmRole::gpu_work;
  const bool is_call =
      category.starts_with("rocm_") || is_one_of(category, {"hip_api", "hsa_api", "marker_api", "rccl_api",
                                                            "rocdecode_api", "rocjpeg_api", "hipfile_api"});
  return is_call ? RocmRole::host_call : RocmRole::none;
}

RocmArgument rocm_argument_of(std::string_view name) {
  if (name == "agent" || name == "device") return RocmArgument::agent;
  if (name == "src_agent") return RocmArgument::source_agent;
  if (name == "dst_agent") return RocmArgument::target_agent;
  if (name == "copy_bytes" || name == "grid_size") return RocmArgument::size;
  return name == "corr_id" ? RocmArgument::correlation : RocmArgument::none;
}

RocmTrack rocm_track_of(std::string_view name) {
  using enum RocmTrack::Kind;
  std::vector<std::int32_t> numbers;
  for_each_number(name, [&](std::int32_t number) { numbers.push_back(number); });
  if (numbers.empty()) return {};
  const std::int32_t second = numbers.size() > 1 ? numbers[1] : 0;
  if (name.starts_with("STREAM [")) return {stream, -1, numbers[0]};
  if (name.starts_with("HIP Activity Stream ")) return {stream, -1, numbers[0], true};
  if ((name.starts_with("COMPUTE ") && contains(name, "QUEUE [")) || name.starts_with("GPU Kernel Dispatch [") ||
      name.starts_with("HIP Activity Device "))
    return {queue, numbers[0], second};
  if (name.starts_with("COPY to AGENT [")) return {copies, name.ends_with("(GPU)") ? numbers[0] : -1, second};
  if (name.starts_with("GPU Memory Copy to Agent [")) return {copies, -1, second, true};
  return {.number = name.starts_with("THREAD ") ? second : 0};
}

GpuFunction gpu_function_of(std::string_view name) {
  struct Copy {
    std::string_view by_rocprofiler;
    std::string_view by_roctracer;
    std::string_view ours;
  };
  constexpr auto copies = std::to_array<Copy>({{"HOST_TO_DEVICE", "CopyHostToDevice", "Memcpy HtoD"},
                                               {"DEVICE_TO_HOST", "CopyDeviceToHost", "Memcpy DtoH"},
                                               {"DEVICE_TO_DEVICE", "CopyDeviceToDevice", "Memcpy DtoD"},
                                               {"HOST_TO_HOST", "CopyHostToHost", "Memcpy HtoH"}});
  constexpr std::string_view prefix = "MEMORY_COPY_";
  const std::string_view direction = name.substr(name.starts_with(prefix) ? prefix.size() : 0);
  for (const Copy& copy : copies) {
    if (direction == copy.by_rocprofiler || name.starts_with(copy.by_roctracer)) return {copy.ours, GpuWork::copy};
  }
  if (name.starts_with(prefix)) return {"Memcpy", GpuWork::copy};
  if (name == "FillBuffer") return {"Memset", GpuWork::copy};
  if (name.starts_with("SCRATCH_MEMORY_") || is_one_of(name, {"Marker", "InternalMarker", "Barrier"}))
    return {name, GpuWork::none};
  for (const std::string_view descriptor : {" [clone .kd]", ".kd"}) {
    if (name.ends_with(descriptor)) name.remove_suffix(descriptor.size());
  }
  return {name};
}

std::uint64_t product_of_numbers(std::string_view text) {
  std::optional<std::uint64_t> product;
  for_each_number(text,
                  [&](std::int32_t number) { product = product.value_or(1) * static_cast<std::uint64_t>(number); });
  return product.value_or(0);
}

}  // namespace ranksight::perfetto
