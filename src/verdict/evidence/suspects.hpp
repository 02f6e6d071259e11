// The ranks with extra work, by how it comes.
#pragma once

#include "verdict/evidence/excess.hpp"

namespace ranksight {

// The excesses of one rank, the greatest first.
struct Suspect {
  std::vector<Excess> excesses;
  double amount = 0;

  std::uint32_t rank() const { return excesses.front().rank; }
};

using Lineup = std::vector<const Suspect*>;

// Each list has the greatest first.
struct Suspects {
  Suspects(std::vector<Excess> excesses, const Judged& judged, const WorkTable& table);

  Lineup notably_steady() const;

  // Whether single steps are slow on so many ranks that none of them is to blame.
  bool spikes_are_widespread(const Judged& judged) const;

  std::vector<Suspect> steady;
  std::size_t standing_out = 0;  // so many of the first of those are few, among ranks that are otherwise alike
  std::vector<Suspect> spiking;  // and not steady too
  std::vector<Suspect> starting;
  std::vector<Suspect> jobs;  // of a rank's own, one by one, since some are done while the others work
};

// Those with at least this share of the greatest's excess.
Lineup notable(const std::vector<Suspect>& suspects, double least_share);

// In how many bins any of them strikes.
std::size_t bins_struck(std::span<const Suspect> suspects);

}  // namespace ranksight
