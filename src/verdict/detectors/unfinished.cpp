#include "verdict/detectors/unfinished.hpp"

#include <map>
#include <set>

#include "verdict/evidence/evidence.hpp"

namespace ranksight {
namespace {

// By a search in depth from each rank that is blocked. Empty if there is none.
std::vector<Rank> cycle_among(std::span<const Standstill> places) {
  std::map<Rank, std::span<const Rank>> to_try;  // of each rank that may yet lie on a cycle: those that it awaits
  for (const Standstill& where : places) {
    for (const Rank rank : where.is_blocked ? where.ranks : std::span<const Rank>())
      to_try.emplace(rank, where.awaited);
  }
  std::vector<Rank> path;
  std::set<Rank> on_path;
  while (!to_try.empty()) {
    if (path.empty()) on_path.insert(path.emplace_back(to_try.begin()->first));
    std::span<const Rank>& awaited = to_try.at(path.back());
    if (awaited.empty()) {
      to_try.erase(path.back());
      on_path.erase(path.back());
      path.pop_back();
      continue;
    }
    const Rank next = awaited.front();
    awaited = awaited.subspan(1);
    if (on_path.contains(next)) return {std::ranges::find(path, next), path.end()};
    if (to_try.contains(next)) on_path.insert(path.emplace_back(next));
  }
  return {};
}

}  // namespace

std::vector<Found<Unfinished>> Unfinished::find(const Evidence& evidence) {
  if (evidence.standstills.empty()) return {};
  Unfinished facts{{evidence.standstills.begin(), evidence.standstills.end()}};
  std::set<Rank> awaited;
  for (const Standstill& where : facts.places) awaited.insert(where.awaited.begin(), where.awaited.end());
  for (const Standstill& where : facts.places) {
    if (where.state == Standstill::State::aborted) std::ranges::copy(where.ranks, std::back_inserter(facts.aborted));
    if (where.state > Standstill::State::in_call) continue;
    for (const Rank rank : where.ranks) awaited.erase(rank);
  }
  if (facts.aborted.empty()) facts.cycle = cycle_among(facts.places);
  std::ranges::sort(facts.aborted);
  if (!facts.aborted.empty()) awaited = {facts.aborted.begin(), facts.aborted.end()};
  awaited.insert(facts.cycle.begin(), facts.cycle.end());
  return {{std::move(facts), {.ranks = {awaited.begin(), awaited.end()}}}};
}

}  // namespace ranksight
