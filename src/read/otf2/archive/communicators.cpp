#include "read/otf2/archive/communicators.hpp"

#include <algorithm>

namespace ranksight::otf2 {
namespace {

Rank rank_at(const std::vector<Rank>& ranks, std::uint64_t index) {
  return index < ranks.size() ? ranks[index] : no_rank;
}

}  // namespace

Communicators::Communicators(const Definitions& definitions, const LaneTable& lanes) {
  for (const LaneId id : lanes.all()) location_ranks_.emplace(lanes[id].tiebreak, lanes[id].rank);
  for (const auto& [paradigm, locations] : definitions.worlds) worlds_.emplace(paradigm, ranks_at(locations));
  for (const auto& [id, comm] : definitions.comms) {
    Side* const one = side_of(definitions, comm.group);
    Side* const other = comm.other_group == OTF2_UNDEFINED_GROUP ? nullptr : side_of(definitions, comm.other_group);
    comms_.insert({id, {one, other}});
    if (!other) continue;
    for (Side* const side : {one, other}) {
      if (!side->sorted.empty()) continue;
      side->sorted = side->members;
      std::ranges::sort(side->sorted);
    }
  }
}

std::vector<Rank> Communicators::ranks_at(const std::vector<OTF2_LocationRef>& locations) const {
  std::vector<Rank> ranks;
  ranks.reserve(locations.size());
  for (const OTF2_LocationRef location : locations) {
    const Rank* const rank = look_up(location_ranks_, location);
    ranks.push_back(rank ? *rank : no_rank);
  }
  return ranks;
}

// A group without a definition has no members.
Communicators::Side* Communicators::side_of(const Definitions& definitions, OTF2_GroupRef id) {
  const auto [entry, is_new] = sides_.insert({id, {}});
  Side& side = entry->second;
  const Definitions::Group* const group = look_up(definitions.groups, id);
  if (!is_new || !group) return &side;
  side.paradigm = group->paradigm;
  side.is_self = group->type == OTF2_GROUP_TYPE_COMM_SELF;
  if (group->type != OTF2_GROUP_TYPE_COMM_GROUP) {
    side.members = ranks_at(group->members);
    return &side;
  }
  const std::vector<Rank>& world = worlds_[group->paradigm];
  for (const std::uint64_t member : group->members) side.members.push_back(rank_at(world, member));
  if ((group->flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0) side.addressed = &world;
  return &side;
}

Rank Communicators::world_rank(OTF2_CommRef comm, std::uint32_t member, Rank caller) const {
  const Sides* const sides = look_up(comms_, comm);
  if (!sides) return no_rank;
  const Side* side = sides->one;
  if (sides->other) {
    // A rank names a member of the side that the caller is not on.
    if (std::ranges::binary_search(side->sorted, caller)) {
      side = sides->other;
    } else if (!std::ranges::binary_search(sides->other->sorted, caller)) {
      if (!side->is_self && !sides->other->is_self) return no_rank;
      if (side->is_self) side = sides->other;
    }
  } else if (side->is_self) {
    return member == 0 ? caller : no_rank;
  }
  return rank_at(side->addressed ? *side->addressed : side->members, member);
}

std::vector<Rank> Communicators::members_of(const Definitions::Group& group) const {
  std::vector<Rank> ranks;
  if (group.type != OTF2_GROUP_TYPE_COMM_GROUP) {
    ranks = ranks_at(group.members);
  } else if (const std::vector<Rank>* const world = look_up(worlds_, group.paradigm)) {
    for (const std::uint64_t member : group.members) ranks.push_back(rank_at(*world, member));
  }
  std::erase(ranks, no_rank);
  return ranks;
}

bool Communicators::binds_callers(OTF2_CommRef comm) const {
  const Sides* const sides = look_up(comms_, comm);
  return sides == nullptr || (sides->other == nullptr && !sides->one->is_self);
}

bool Communicators::is_for_devices(OTF2_CommRef comm) const {
  constexpr OTF2_Paradigm hip = 23;  // OTF2 2 has no name for it
  const Sides* const sides = look_up(comms_, comm);
  if (!sides) return false;
  const OTF2_Paradigm paradigm = sides->one->paradigm;
  return paradigm == OTF2_PARADIGM_CUDA || paradigm == hip || paradigm == OTF2_PARADIGM_OPENCL ||
         paradigm == OTF2_PARADIGM_OPENACC;
}

}  // namespace ranksight::otf2
