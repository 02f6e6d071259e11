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

// Dumps show many ranks that wait, most of them only for others that wait too. This picks what the hang starts from.
class DumpedHang {
 public:
  explicit DumpedHang(Unfinished facts) : facts_(std::move(facts)) {}

  Found<Unfinished> explain() {
    using enum DumpedCall::Hold;
    blame_minority();
    if (facts_.causes.empty()) {
      blame_idle_ranks();
      blame_all_held_by(left_behind);
    }
    if (facts_.causes.empty()) blame_cycle(facts_.places);
    if (facts_.causes.empty()) blame_all_held_by(undumped);
    if (facts_.causes.empty()) {
      blame_all_held_by(all_entered);
      blame_all_held_by(unlisted);
    }
    if (facts_.causes.empty()) blame_order_of_calls();
    if (facts_.causes.empty()) facts_.causes = {0};
    const Standstill& first = facts_.places[facts_.causes.front()];
    return {facts_, {.ranks = {culprits_.begin(), culprits_.end()}, .function = first.call, .place = first.place}};
  }

 private:
  // Those of the most ranks first.
  std::vector<std::size_t> held_by(DumpedCall::Hold hold) const {
    std::vector<std::size_t> found;
    for (std::size_t at = 0; at < facts_.places.size(); ++at) {
      if (facts_.places[at].dumped->hold == hold) found.push_back(at);
    }
    std::ranges::stable_sort(found, std::greater(), [&](std::size_t at) { return facts_.places[at].ranks.size(); });
    return found;
  }

  void blame(std::span<const Rank> ranks) { culprits_.insert(ranks.begin(), ranks.end()); }

  // Of the first disagreement. Where no side is the largest, any may be wrong.
  void blame_minority() {
    const std::vector<std::size_t> all = held_by(DumpedCall::Hold::differs);
    if (all.empty()) return;
    const DumpedCall& first = *facts_.places[std::ranges::min(all)].dumped;
    std::ranges::copy_if(all, std::back_inserter(facts_.causes), [&](std::size_t at) {
      return facts_.places[at].dumped->group == first.group && facts_.places[at].dumped->sequence == first.sequence;
    });
    const auto side = [&](std::size_t nth) -> const Standstill& { return facts_.places[facts_.causes[nth]]; };
    const bool has_majority = facts_.causes.size() > 1 && side(0).ranks.size() > side(1).ranks.size();
    for (std::size_t nth = has_majority ? 1 : 0; nth < facts_.causes.size(); ++nth) blame(side(nth).ranks);
  }

  // Each is named with one call that it never made, if possible one that lacks no other kind of rank.
  void blame_idle_ranks() {
    std::set<Rank> idle;
    for (const std::size_t at : held_by(DumpedCall::Hold::none))
      idle.insert(facts_.places[at].ranks.begin(), facts_.places[at].ranks.end());
    const auto is_idle = [&](Rank rank) { return idle.contains(rank); };
    std::vector<std::size_t> waits = held_by(DumpedCall::Hold::absent);
    std::ranges::stable_partition(
        waits, [&](std::size_t at) { return std::ranges::all_of(facts_.places[at].awaited, is_idle); });
    for (const std::size_t at : waits) {
      const std::size_t before = culprits_.size();
      std::ranges::copy_if(facts_.places[at].awaited, std::inserter(culprits_, culprits_.end()), is_idle);
      if (culprits_.size() > before) facts_.causes.push_back(at);
    }
  }

  void blame_all_held_by(DumpedCall::Hold hold) {
    for (const std::size_t at : held_by(hold)) {
      const Standstill& where = facts_.places[at];
      facts_.causes.push_back(at);
      blame(where.awaited.empty() ? where.ranks : where.awaited);
    }
  }

  void blame_cycle(std::span<const Standstill> places) {
    facts_.cycle = cycle_among(places);
    blame(facts_.cycle);
    const auto is_culprit = [&](Rank rank) { return culprits_.contains(rank); };
    for (std::size_t at = 0; at < places.size(); ++at) {
      if (places[at].is_blocked && std::ranges::any_of(places[at].ranks, is_culprit)) facts_.causes.push_back(at);
    }
  }

  // A call that is queued behind another may run beside it, so this is the last explanation to be tried.
  void blame_order_of_calls() {
    std::vector<Standstill> places = facts_.places;
    for (Standstill& where : places) where.is_blocked = !where.awaited.empty();
    blame_cycle(places);
  }

  Unfinished facts_;
  std::set<Rank> culprits_;
};

}  // namespace

std::vector<Found<Unfinished>> Unfinished::find(const Evidence& evidence) { return among(evidence.standstills); }

std::vector<Found<Unfinished>> Unfinished::among(std::span<const Standstill> places) {
  if (places.empty()) return {};
  Unfinished facts{{places.begin(), places.end()}};
  if (places.front().dumped) return {DumpedHang(std::move(facts)).explain()};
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
