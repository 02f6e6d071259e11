#include "read/gpu_job/process.hpp"

#include <fmt/format.h>

namespace ranksight::gpu_job {
namespace {

std::string stream_name(const Stream& stream) {
  constexpr auto kinds =
      std::to_array<std::string_view>({"stream", "queue", "copies HtoD", "copies DtoH", "copies DtoD"});
  const std::string name = fmt::format("GPU {} {}", stream.device, kinds.at(raw(stream.kind)));
  return stream.kind > Stream::Kind::queue ? name : fmt::format("{} {}", name, stream.number);
}

}  // namespace

LaneId Process::lane_of_thread(std::int64_t tid, LaneTable& lanes) {
  const auto [found, is_new] = threads.try_emplace(tid);
  if (is_new) found->second = lanes.add({.thread = tid, .name = fmt::format("thread {}", tid)});
  return found->second;
}

LaneId Process::lane_of_stream(const Stream& stream, LaneTable& lanes) {
  const auto [found, is_new] = streams.try_emplace(stream);
  if (is_new) {
    found->second = lanes.add(
        {.thread = stream.number, .name = stream_name(stream), .kind = LaneKind::gpu, .device = stream.device});
  }
  return found->second;
}

}  // namespace ranksight::gpu_job
