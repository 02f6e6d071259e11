#include "read/sharing.hpp"

namespace ranksight {

Shares share_lanes(Reading& reading, std::span<const LaneId> lanes,
                   const std::function<std::uint64_t(std::size_t)>& bytes_of) {
  Shares shares = Shares::balanced(reading.team(), lanes.size(), bytes_of);
  for (std::size_t at = 0; at < lanes.size(); ++at) reading.trace.lanes.edit(lanes[at]).reader = shares.owner(at);
  return shares;
}

Shares share_files(Reading& reading, std::span<const Input> inputs) {
  return Shares::balanced(reading.team(), inputs.size(), [&](std::size_t at) { return inputs[at].stored_size(); });
}

}  // namespace ranksight
