#include "team/shares.hpp"

#include "base/integers.hpp"

namespace ranksight {

Shares::Shares(Team& team, std::vector<std::uint32_t> owners) : team_(&team), owners_(std::move(owners)) {
  for (std::uint32_t item = 0; item < owners_.size(); ++item) {
    if (is_own(item)) own_.push_back(item);
  }
}

Shares Shares::balanced(Team& team, std::size_t count, const std::function<std::uint64_t(std::size_t)>& weight_of) {
  std::vector<std::uint32_t> owners(count);
  if (team.leads() && !team.is_alone()) {
    std::vector<Int128> starts(count + 1);
    for (std::size_t item = 0; item < count; ++item) starts[item + 1] = starts[item] + weight_of(item) + 1;
    for (std::size_t item = 0; item < count; ++item)
      owners[item] = static_cast<std::uint32_t>((starts[item] + starts[item + 1]) * team.size() / (2 * starts[count]));
  }
  team.broadcast(owners);
  return {team, std::move(owners)};
}

}  // namespace ranksight
