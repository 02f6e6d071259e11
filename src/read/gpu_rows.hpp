// The rows by which a reader tells what a host gives its GPUs, for a LaneSorter.
#pragma once

#include <string_view>

#include "model/events.hpp"

namespace ranksight {

// For each call of the runtime that has a correlation id. That id must be unique within the rank.
Transfer launch_row(LaneId thread, Time begin_of_call, std::uint64_t correlation);

// For each kernel and copy. `size` is a copy's bytes or a kernel's threads, and 0 if unknown.
Transfer launched_row(LaneId stream, Time begin, std::uint64_t correlation, std::uint64_t size);

// A communicator, from any text that all members of a group have for it and no other group has.
std::uint32_t communicator_named(std::string_view group);

// What an input tells of a kernel that is a collective. Without such a row, the kernel's name decides.
struct GpuCollective {
  Collective kind = Collective::loose;
  std::uint32_t communicator = no_communicator;
  std::uint64_t bytes = 0;  // of the larger of this rank's two buffers
  CollectiveTag tag{};
};

Transfer collective_row(LaneId stream, const Window& kernel, const GpuCollective& collective);

// For a kernel that sends to one peer or receives from one, which is a rank of the whole job.
Transfer message_row(LaneId stream, const Window& kernel, Operation operation, Rank peer, std::uint32_t communicator,
                     std::uint64_t bytes);

}  // namespace ranksight
