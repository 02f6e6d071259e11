// Each rank stands at its oldest unfinished call, since those behind it may only be queued.
#include <set>

#include "read/flight_recorder/job_logs.hpp"

namespace ranksight::flight_recorder {
namespace {

using Hold = DumpedCall::Hold;

// Where the partners of one call are.
struct Partners {
  std::vector<Rank> absent{};
  std::vector<Rank> undumped{};
  std::vector<Rank> queued{};
  bool has_finished = false;  // on some
};

struct Obstacle {
  Hold hold = Hold::all_entered;
  std::vector<Rank> awaited{};
};

Obstacle obstacle_among(Partners partners, bool needs_all) {
  if (!partners.absent.empty()) return {Hold::absent, std::move(partners.absent)};
  if (partners.has_finished && needs_all) return {Hold::left_behind};
  if (!partners.undumped.empty()) return {Hold::undumped, std::move(partners.undumped)};
  if (!partners.queued.empty()) return {Hold::queued, std::move(partners.queued)};
  return {partners.has_finished ? Hold::left_behind : Hold::all_entered};
}

class StandstillFinder {
 public:
  explicit StandstillFinder(const JobLogs& job) : job_(job), calls_(job.catalogue()) {
    for (const RankLog* const log : job.logs()) unfinished_[log->rank] = log->unfinished;
    for (const GroupId group : job.groups()) add_failures_of_gloo(group);
    for (auto& [rank, calls] : unfinished_) std::ranges::stable_sort(calls, {}, &Posted::position);
  }

  std::vector<Standstill> find() {
    add_mismatches();
    for (const RankLog* const log : job_.logs()) {
      if (!unfinished_.at(log->rank).empty()) add_front(*log);
    }
    std::set<Rank> awaited;
    for (const Standstill& where : places_) awaited.insert(where.awaited.begin(), where.awaited.end());
    for (const Rank rank : awaited) {
      if (const RankLog* const log = job_.log_of(rank); log && unfinished_.at(rank).empty()) add_idle(*log);
    }
    return std::move(places_);
  }

 private:
  // A collective that needs all members, and is over although one of them never made it, has failed.
  void add_failures_of_gloo(GroupId group) {
    std::uint32_t reached_by_all = std::numeric_limits<std::uint32_t>::max();
    std::vector<std::pair<Rank, const GroupLog*>> members;
    for (const Rank rank : job_.members(group)) {
      const RankLog* const log = job_.log_of(rank);
      const GroupLog* const own = log ? log->find(group) : nullptr;
      if (own) members.emplace_back(rank, own);
      if (own || (log && log->is_whole)) reached_by_all = std::min(reached_by_all, own ? own->entered : 0);
    }
    for (const auto& [rank, own] : members) {
      for (Posted posted : own->unsure) {
        posted.outcome = Outcome::failed;
        if (posted.sequence > reached_by_all && calls_[posted.call].needs_all) unfinished_.at(rank).push_back(posted);
      }
    }
  }

  // Only in groups where something is not known to have finished.
  void add_mismatches() {
    std::set<GroupId> doubtful;
    for (const RankLog* const log : job_.logs()) {
      for (const Posted& posted : log->unfinished) doubtful.insert(log->groups[posted.group].id);
      for (const GroupLog& group : log->groups) {
        if (!group.unsure.empty()) doubtful.insert(group.id);
      }
    }
    for (const GroupId group : job_.groups()) {
      if (!doubtful.contains(group)) continue;
      for (Standstill& where : find_mismatch(job_, group)) {
        mismatched_.emplace(group, where.dumped->sequence);
        places_.push_back(std::move(where));
      }
    }
  }

  // The rank's first unfinished call that passes `test`; null if it has none.
  const Posted* first_unfinished(const RankLog& log, GroupId group, auto test) const {
    const std::vector<Posted>& all = unfinished_.at(log.rank);
    const auto found =
        std::ranges::find_if(all, [&](const Posted& one) { return log.groups[one.group].id == group && test(one); });
    return found == all.end() ? nullptr : &*found;
  }

  bool is_at_front(const RankLog& log, const Posted& posted) const {
    return posted.position == unfinished_.at(log.rank).front().position;
  }

  Obstacle obstacle_of_collective(GroupId group, const Posted& posted) const {
    Partners partners;
    for (const Rank rank : job_.members(group)) {
      const RankLog* const log = job_.log_of(rank);
      if (!log || !job_.has_entered(*log, group, posted.sequence)) {
        (log ? partners.absent : partners.undumped).push_back(rank);
        continue;
      }
      const Posted* const theirs = first_unfinished(*log, group, [&](const Posted& one) {
        return one.sequence == posted.sequence && calls_[one.call].kind == Call::Kind::collective;
      });
      if (!theirs) partners.has_finished = true;
      if (theirs && !is_at_front(*log, *theirs)) partners.queued.push_back(rank);
    }
    Obstacle obstacle = obstacle_among(std::move(partners), calls_[posted.call].needs_all);
    if (obstacle.hold == Hold::all_entered && calls_[group].members.empty()) obstacle.hold = Hold::unlisted;
    return obstacle;
  }

  // Messages between two ranks pair up in their order. Whole dumps tell that order; others only what is open.
  Obstacle obstacle_of_message(const RankLog& log, GroupId group, const Posted& posted) const {
    if (posted.peer == no_rank) return {Hold::unlisted};
    const RankLog* const peer = job_.log_of(posted.peer);
    if (!peer) return {Hold::undumped, {posted.peer}};
    const bool is_counted = log.is_whole && peer->is_whole;
    const Call& call = calls_[posted.call];
    const Posted* const theirs = first_unfinished(*peer, group, [&](const Posted& one) {
      return one.peer == log.rank && calls_[one.call].kind != call.kind &&
             (!is_counted || one.ordinal == posted.ordinal);
    });
    if (theirs) {
      const bool is_even = theirs->elements * calls_[theirs->call].element_size == posted.elements * call.element_size;
      if (!is_even && is_counted) return {Hold::differs, {posted.peer}};
      return is_at_front(*peer, *theirs) ? Obstacle{} : Obstacle{Hold::queued, {posted.peer}};
    }
    const GroupLog* const own = peer->find(group);
    if (is_counted && own && own->messages.contains(log.rank)) {
      const MessageCounts& counts = own->messages.at(log.rank);
      if (posted.ordinal < (call.kind == Call::Kind::send ? counts.receives : counts.sends)) return {Hold::left_behind};
    }
    return {Hold::absent, {posted.peer}};
  }

  // Of a batch, each message that lacks its partner; if none does, the first that has the most telling obstacle.
  void add_front(const RankLog& log) {
    const std::vector<Posted>& all = unfinished_.at(log.rank);
    const Posted* chosen = &all.front();
    const GroupId group = log.groups[chosen->group].id;
    if (calls_[chosen->call].kind == Call::Kind::collective) {
      const std::pair key(group, chosen->sequence);
      if (mismatched_.contains(key)) return;
      if (!obstacles_.contains(key)) obstacles_[key] = obstacle_of_collective(group, *chosen);
      add(log, *chosen, obstacles_[key]);
      return;
    }
    // Part of a batch may well have finished on its peer.
    const auto weight = [](Hold hold) { return hold == Hold::left_behind ? raw(Hold::unlisted) + 1 : raw(hold); };
    std::optional<Obstacle> best;
    for (const Posted& posted : std::ranges::equal_range(all, chosen->position, {}, &Posted::position)) {
      Obstacle obstacle = obstacle_of_message(log, group, posted);
      if (obstacle.hold == Hold::absent) add(log, posted, obstacle);
      if (best && weight(best->hold) <= weight(obstacle.hold)) continue;
      best = std::move(obstacle);
      chosen = &posted;
    }
    if (best->hold != Hold::absent) add(log, *chosen, *best);
  }

  void add_idle(const RankLog& log) {
    if (log.last) {
      add(log, *log.last, {Hold::none});
    } else {
      join({.state = Standstill::State::outside, .dumped = DumpedCall{}}, log.rank, {});
    }
  }

  void add(const RankLog& log, const Posted& posted, const Obstacle& obstacle) {
    Standstill where = job_.place_in(posted.call, log.groups[posted.group].id, posted.sequence, posted.elements);
    if (obstacle.hold == Hold::none) where.state = Standstill::State::outside;
    where.dumped->hold = obstacle.hold;
    where.dumped->has_failed = posted.outcome == Outcome::failed;
    where.is_blocked = obstacle.hold == Hold::absent;
    join(std::move(where), log.rank, obstacle.awaited);
  }

  void join(Standstill where, Rank rank, const std::vector<Rank>& awaited) {
    const Rank first_awaited = awaited.empty() ? no_rank : awaited.front();
    const auto [known, is_new] =
        positions_.try_emplace({where.call, where.place, *where.dumped, first_awaited}, places_.size());
    if (is_new) places_.emplace_back(std::move(where)).awaited = awaited;
    std::vector<Rank>& ranks = places_[known->second].ranks;
    if (ranks.empty() || ranks.back() != rank) ranks.push_back(rank);
  }

  const JobLogs& job_;
  const Catalogue& calls_;
  std::map<Rank, std::vector<Posted>> unfinished_;
  std::set<std::pair<GroupId, std::uint64_t>> mismatched_;
  std::map<std::pair<GroupId, std::uint32_t>, Obstacle> obstacles_;
  std::map<std::tuple<std::string, std::string, DumpedCall, Rank>, std::size_t> positions_;  // in places_
  std::vector<Standstill> places_;
};

}  // namespace

std::vector<Standstill> find_standstills(const JobLogs& job) { return StandstillFinder(job).find(); }

}  // namespace ranksight::flight_recorder
