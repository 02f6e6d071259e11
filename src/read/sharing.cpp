#include "read/sharing.hpp"
#include "team/pooling.hpp"

namespace ranksight {

ReadersShare ReadersShare::of_lanes(Reading& reading, std::span<const LaneId> lanes,
                                    const std::function<std::uint64_t(std::size_t)>& bytes_of) {
  Shares shares = Shares::balanced(team_of(reading.workspace), lanes.size(), bytes_of);
  for (std::size_t at = 0; at < lanes.size(); ++at) reading.trace.lanes.edit(lanes[at]).reader = shares.owner(at);
  return ReadersShare(std::move(shares));
}

ReadersShare ReadersShare::of_files(Reading& reading, std::span<const Input> inputs) {
  return ReadersShare(Shares::balanced(team_of(reading.workspace), inputs.size(),
                                       [&](std::size_t at) { return inputs[at].stored_size(); }));
}

std::vector<std::uint32_t> ReadersShare::pool_lanes(LaneTable& lanes) const {
  const std::vector<std::uint32_t> by_process = ranksight::pool_lanes(lanes, shares_.team());
  std::vector<std::uint32_t> shifts(shares_.count());
  for (std::size_t item = 0; item < shifts.size(); ++item) shifts[item] = by_process[shares_.owner(item)];
  return shifts;
}

void note_common_flaws(Reading& reading, const Diagnostics& flaws) {
  if (team_of(reading.workspace).leads()) reading.trace.diagnostics.merge(flaws);
}

}  // namespace ranksight
