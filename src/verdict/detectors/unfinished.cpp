#include "verdict/detectors/unfinished.hpp"
#include <set>
#include "verdict/evidence/evidence.hpp"

namespace ranksight {

std::vector<Found<Unfinished>> Unfinished::find(const Evidence& evidence) {
  if (evidence.standstills.empty()) return {};
  std::set<Rank> awaited;
  for (const Standstill& where : evidence.standstills) awaited.insert(where.awaited.begin(), where.awaited.end());
  const bool is_anyone_awaited = !awaited.empty();
  for (const Standstill& where : evidence.standstills) {
    if (where.state > Standstill::State::in_call) continue;
    for (const Rank rank : where.ranks) awaited.erase(rank);
  }
  return {{{{evidence.standstills.begin(), evidence.standstills.end()}, is_anyone_awaited && awaited.empty()},
           {.ranks = {awaited.begin(), awaited.end()}}}};
}

}  // namespace ranksight
