#include "read/gpu_rows.hpp"

#include "base/hash_map.hpp"

namespace ranksight {

Transfer launch_row(LaneId thread, Time begin_of_call, std::uint64_t correlation) {
  return {.time = begin_of_call,
          .began = begin_of_call,
          .tag = correlation,
          .lane = thread,
          .operation = Operation::launch};
}

Transfer launched_row(LaneId stream, Time begin, std::uint64_t correlation, std::uint64_t size) {
  return {.time = begin,
          .began = begin,
          .bytes = size,
          .tag = correlation,
          .lane = stream,
          .operation = Operation::launched};
}

std::uint32_t communicator_named(std::string_view group) {
  return static_cast<std::uint32_t>(hash_bytes(group) >> 33U);
}

Transfer collective_row(LaneId stream, const Window& kernel, const GpuCollective& collective) {
  return {.time = kernel.end,
          .began = kernel.begin,
          .bytes = collective.bytes,
          .tag = collective.tag.packed(),
          .lane = stream,
          .communicator = collective.communicator,
          .operation = collective.kind == Collective::barrier ? Operation::barrier : Operation::collective,
          .collective = collective.kind};
}

Transfer message_row(LaneId stream, const Window& kernel, Operation operation, Rank peer, std::uint32_t communicator,
                     std::uint64_t bytes) {
  return {.time = operation == Operation::send ? kernel.begin : kernel.end,
          .began = kernel.begin,
          .bytes = bytes,
          .lane = stream,
          .peer = peer,
          .communicator = communicator,
          .operation = operation};
}

}  // namespace ranksight
