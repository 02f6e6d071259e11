#pragma once

#include <span>

#include "model/recorded.hpp"
#include "verdict/evidence/finding.hpp"

namespace ranksight {

// A recorded job did not end well. The focus is on the ranks that hold up the rest.
struct Unfinished {
  static constexpr std::string_view kind = "unfinished";
  static std::vector<Found<Unfinished>> find(const Evidence& evidence);
  static std::vector<Found<Unfinished>> among(std::span<const Standstill> places);

  std::vector<Standstill> places;
  std::vector<Rank> cycle{};  // of a deadlock: each waits for the next, and the last for the first
  std::vector<Rank> aborted{};
  std::vector<std::size_t> causes{};  // of dumps: the places that explain the others, the most telling first
};

}  // namespace ranksight
