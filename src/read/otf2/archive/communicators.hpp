#pragma once

#include <map>
#include <vector>

#include "model/lanes.hpp"
#include "read/otf2/archive/definitions.hpp"

namespace ranksight::otf2 {

// Turns the ranks in records, which count within a communicator, into those of the whole job.
class Communicators {
 public:
  Communicators(const Definitions& definitions, const LaneTable& lanes);

  // Whom the rank `caller` means by `member`; no_rank if the definitions do not tell.
  Rank world_rank(OTF2_CommRef comm, std::uint32_t member, Rank caller) const;

  // The job's ranks for a group of ranks; those that the definitions do not tell are left out.
  std::vector<Rank> members_of(const Definitions::Group& group) const;

  bool is_defined(OTF2_CommRef comm) const { return comms_.contains(comm); }

  // Whether all who call a collective on it wait for one another. Not so for MPI_COMM_SELF, which has one id on all
  // ranks, nor for an inter-communicator.
  bool binds_callers(OTF2_CommRef comm) const;

  // Whether it joins a process with its own accelerators.
  bool is_for_devices(OTF2_CommRef comm) const;

 private:
  struct Side {
    std::vector<Rank> members;
    const std::vector<Rank>* addressed = nullptr;  // what the ranks in records index, if not `members`
    std::vector<Rank> sorted{};                    // only for a side of an inter-communicator
    bool is_self = false;
    OTF2_Paradigm paradigm = OTF2_PARADIGM_UNKNOWN;
  };

  struct Sides {
    const Side* one;
    const Side* other;  // null unless it is an inter-communicator
  };

  Side* side_of(const Definitions& definitions, OTF2_GroupRef id);
  std::vector<Rank> ranks_at(const std::vector<OTF2_LocationRef>& locations) const;

  IntegerMap<Rank> location_ranks_;
  std::map<OTF2_Paradigm, std::vector<Rank>> worlds_;
  std::map<OTF2_GroupRef, Side> sides_;
  IntegerMap<Sides> comms_;
};

}  // namespace ranksight::otf2
