#include "read/flight_recorder/rank_log.hpp"

#include <cmath>
#include <limits>

namespace ranksight::flight_recorder {
namespace {

constexpr Time millisecond = 1'000'000;
constexpr std::int64_t longest_ms = std::int64_t{365} * 24 * 3600 * 1000;

// A failed call of gloo takes those that were made behind it along, but no job has this many under way.
constexpr std::size_t most_unsure = 256;

bool is_sound(const Entry& entry) {
  return !entry.name.empty() && entry.name.front() != ' ' && entry.created > 0 && entry.created <= time_limit &&
         entry.seen <= time_limit && entry.sequence >= 0 && entry.sequence <= std::numeric_limits<std::uint32_t>::max();
}

Outcome outcome_of(const Entry& entry, const Call& call) {
  if (entry.is_completed) return Outcome::finished;
  if (!entry.is_retired) return Outcome::open;
  return call.reports_success ? Outcome::failed : Outcome::over;
}

class Digester {
 public:
  Digester(const Dump& dump, Catalogue& catalogue, RankLog& log) : dump_(dump), catalogue_(catalogue), log_(log) {
    for (const ListedGroup& group : dump.groups) {
      if (!group.name.empty()) listed_[group.name] = group.ranks;
      // Counting is far cheaper than parsing, and the whole job's ranks have no gaps.
      if (group.ranks.size() > 2)
        log.job_size = std::max(log.job_size, static_cast<Rank>(1 + std::ranges::count(group.ranks, ',')));
    }
    for (const GroupStatus& status : dump.statuses) statuses_[status.slot] = status;
    log.statuses = dump.statuses;
  }

  std::vector<Posted> run() {
    all_.reserve(dump_.entries.size());
    sources_.reserve(dump_.entries.size());
    for (const Entry& entry : dump_.entries) {
      if (is_sound(entry)) {
        add(entry);
      } else {
        ++log_.damaged;
      }
    }
    if (all_.empty()) log_.is_whole = std::ranges::none_of(dump_.statuses, [](auto& one) { return one.enqueued > 0; });
    settle_batches();
    settle_overtaken();
    for (const Posted& posted : all_) keep(posted);
    for (GroupLog& group : log_.groups) {
      if (group.unsure.size() > most_unsure) group.unsure = {group.unsure.end() - most_unsure, group.unsure.end()};
      group.unsure.shrink_to_fit();
      group.made.shrink_to_fit();
    }
    if (!all_.empty()) log_.last = all_.back();
    return std::move(all_);
  }

 private:
  std::uint32_t group_of(const Entry& entry) {
    const std::string slot = entry.group.empty() ? std::to_string(entry.group_slot) : "";
    const std::string_view name = entry.group.empty() ? slot : entry.group;
    return groups_.get(name, [&] {
      const auto listed = listed_.find(name);
      const GroupId id = catalogue_.intern(name, entry.group_purpose, listed == listed_.end() ? "" : listed->second);
      log_.groups.push_back({id, entry.group_slot});
      return static_cast<std::uint32_t>(log_.groups.size() - 1);
    });
  }

  CallId call_of(const Entry& entry) {
    Catalogue::key_of(entry, key_);
    return calls_.get(key_, [&] { return catalogue_.intern(key_, entry); });
  }

  void add(const Entry& entry) {
    Posted posted{.created = entry.created,
                  .elements = entry.elements,
                  .sequence = static_cast<std::uint32_t>(entry.sequence),
                  .position = static_cast<std::uint32_t>(all_.size()),
                  .group = group_of(entry),
                  .call = call_of(entry)};
    const Call& call = catalogue_[posted.call];
    posted.outcome = outcome_of(entry, call);
    if (entry.duration_ms >= 0 && entry.duration_ms < longest_ms)
      posted.duration = std::llround(entry.duration_ms * millisecond);
    if (call.peer >= 0) address(call, posted);
    log_.is_whole = log_.is_whole && entry.record == posted.position;
    log_.times.cover({entry.created, std::max(entry.created, entry.seen)});
    log_.timeout = std::max(log_.timeout, std::clamp<std::int64_t>(entry.timeout_ms, 0, longest_ms) * millisecond);
    all_.push_back(posted);
    sources_.push_back(&entry);
  }

  void address(const Call& call, Posted& posted) {
    GroupLog& kept = log_.groups[posted.group];
    const Group& group = catalogue_[kept.id];
    if (static_cast<std::size_t>(call.peer) < group.members.size()) {
      posted.peer = group.members[static_cast<std::size_t>(call.peer)];
    } else if (group.members.empty() && group.is_world) {
      posted.peer = call.peer;
    } else {
      return;
    }
    MessageCounts& counts = kept.messages[posted.peer];
    posted.ordinal = (call.kind == Call::Kind::send ? counts.sends : counts.receives)++;
  }

  bool are_of_one_batch(std::size_t one, std::size_t other) const {
    return all_[one].group == all_[other].group && all_[one].sequence == all_[other].sequence &&
           sources_[one]->message_sequence == sources_[other]->message_sequence;
  }

  // The calls of a batch stay "scheduled" for ever. Only the entry that ends it tells how they fare.
  void settle_batches() {
    for (std::size_t begin = 0, end = 1; begin < all_.size(); begin = end++) {
      while (end < all_.size() && are_of_one_batch(begin, end)) ++end;
      Posted& last = all_[end - 1];
      const bool has_end = catalogue_[last.call].ends_batch;
      const Outcome outcome = !has_end && has_lost_its_end(begin, end) ? Outcome::finished : last.outcome;
      for (std::size_t at = begin; at < end; ++at) {
        if (all_[at].outcome == Outcome::open) all_[at].outcome = outcome;
        if (has_end) all_[at].position = all_[begin].position;
      }
      if (has_end && catalogue_[all_[begin].call].kind != Call::Kind::collective) last.is_wrapper = true;
    }
  }

  // A dump of the active calls alone leaves out the end of a finished batch, but not its calls.
  bool has_lost_its_end(std::size_t begin, std::size_t end) const {
    if (log_.is_whole || all_[end - 1].outcome != Outcome::open) return false;
    const Entry& last = *sources_[end - 1];
    const bool has_next = end < all_.size();
    if (has_next && sources_[end]->record - 1 <= last.record) return false;
    if (has_next && end - begin > 1) return true;
    const auto status = statuses_.find(last.group_slot);
    return status != statuses_.end() && status->second.enqueued > 0 &&
           status->second.completed == status->second.enqueued;
  }

  // A group's collectives run in order, so one that is followed by a finished one holds nothing up.
  void settle_overtaken() {
    std::vector<bool> has_gone_on(log_.groups.size());
    for (std::size_t left = all_.size(); left > 0; --left) {
      Posted& posted = all_[left - 1];
      if (catalogue_[posted.call].kind != Call::Kind::collective || posted.is_wrapper) continue;
      if (has_gone_on[posted.group]) posted.outcome = Outcome::finished;
      has_gone_on[posted.group] = posted.outcome == Outcome::finished;
    }
  }

  void keep(const Posted& posted) {
    GroupLog& group = log_.groups[posted.group];
    if (catalogue_[posted.call].kind != Call::Kind::collective || posted.is_wrapper) {
      if (log_.is_whole && posted.sequence > group.entered) group.numbers_messages = true;
      if (!group.made.empty() && posted.outcome == Outcome::finished && posted.sequence > group.entered)
        group.numbers_messages = true;
    } else {
      if (!group.made.empty() && group.made.back().sequence == posted.sequence) group.made.pop_back();
      if (posted.sequence >= group.entered) group.made.push_back({posted.sequence, posted.call, posted.elements});
      if (posted.outcome == Outcome::over) group.unsure.push_back(posted);
    }
    group.entered = std::max(group.entered, posted.sequence);
    if (posted.outcome < Outcome::failed) {
      log_.finished_times.cover(posted.created);
    } else if (!posted.is_wrapper) {
      log_.unfinished.push_back(posted);
    }
  }

  const Dump& dump_;
  Catalogue& catalogue_;
  RankLog& log_;
  std::map<std::string_view, std::string_view> listed_;
  std::map<std::int64_t, GroupStatus> statuses_;
  TextMap<std::uint32_t> groups_;
  TextMap<CallId> calls_;
  std::string key_;
  std::vector<Posted> all_;
  std::vector<const Entry*> sources_;
};

}  // namespace

std::vector<Posted> digest(const Dump& dump, Catalogue& catalogue, RankLog& log) {
  return Digester(dump, catalogue, log).run();
}

}  // namespace ranksight::flight_recorder
