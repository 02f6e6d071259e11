#pragma once

#include "verdict/evidence/finding.hpp"

namespace ranksight {

// Workers are ready to run, and have no core. The facts are of the host on which that is worst.
struct SharedCore {
  static constexpr std::string_view kind = "shared_core";
  static std::vector<Found<SharedCore>> find(const Evidence& evidence);

  enum class Rival : std::uint8_t { own_threads, other_ranks, other_programs };

  Rival rival = Rival::other_programs;
  std::vector<Rank> ranks{};  // on those cores
  std::string host{};
  std::vector<std::uint32_t> cores{};
  std::size_t workers = 0;   // of those ranks
  double starved_share = 0;  // of the time of the rank that is worst off
};

}  // namespace ranksight
