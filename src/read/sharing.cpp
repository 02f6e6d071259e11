#include "read/sharing.hpp"
#include "team/pooling.hpp"

namespace ranksight {

ReadersShare ReadersShare::of_lanes(Reading& reading, std::span<const LaneId> lanes,
                                    const std::function<std::uint64_t(std::size_t)>& bytes_of) {
  Shares shares = Shares::balanced(team_of(reading.workspace), lanes.size(), bytes_of);
  for (std::size_t at = 0; at < lanes.size(); ++at) reading.trace.lanes.edit(lanes[at]).reader = shares.owner(at);
  return {team_of(reading.workspace), std::move(shares)};
}

ReadersShare ReadersShare::of_files(Reading& reading, std::span<const Input> inputs) {
  Team& team = team_of(reading.workspace);
  if (2 * inputs.size() <= team.size()) return {team, Shares::alone(inputs.size())};
  return {team, Shares::balanced(team, inputs.size(), [&](std::size_t at) { return inputs[at].stored_size(); })};
}

// A team's exchanges are made by its main thread.
void ReadersShare::for_each_own(const std::function<void(std::uint32_t)>& body) const {
  if (readers().is_alone()) {
    shares_.for_each_own(body);
  } else {
    std::ranges::for_each(own(), body);
  }
}

std::vector<std::uint32_t> ReadersShare::pool_lanes(LaneTable& lanes) const {
  return ranksight::pool_lanes(lanes, *team_);
}

void pool_extents(Reading& reading) { pool_extents(reading.trace.lanes, team_of(reading.workspace)); }

void note_common_flaws(Reading& reading, const Diagnostics& flaws) {
  if (team_of(reading.workspace).leads()) reading.trace.diagnostics.merge(flaws);
}

}  // namespace ranksight
