#include "read/recording/standstill.hpp"

#include <set>

#include "base/text.hpp"
#include "read/recording/rank_end.hpp"

namespace ranksight::recording {
namespace {

using State = Standstill::State;
using Kind = OpenOperation::Kind;

// The messages that were sent and have not been received, once each open receive has taken one that it matches.
class Mail {
 public:
  explicit Mail(std::span<RankEnd> ends) {
    for (const RankEnd& end : ends) {
      for (const auto& [channel, count] : end.sent) counts_[channel].sent = count;
      for (const auto& [channel, count] : end.received) counts_[channel].taken = count;
    }
    for (RankEnd& end : ends) {
      for (ThreadEnd& thread : end.threads) {
        for (auto& [tick, request] : thread.requests) meet(request);
        for (OpenOperation& operation : thread.own) meet(operation);
      }
    }
  }

  bool is_taken(const OpenOperation& send) const {
    const auto found = counts_.find(send.channel);
    return found != counts_.end() && found->second.taken >= send.number;
  }

  std::vector<Standstill::Stray> strays(Rank receiver, std::span<const Rank> senders) const {
    std::vector<Standstill::Stray> all;
    for (auto at = counts_.lower_bound({receiver}); at != counts_.end() && at->first.receiver == receiver; ++at) {
      if (at->second.has_more() && std::ranges::binary_search(senders, at->first.sender))
        all.push_back({at->first.sender, at->first.tag});
    }
    return all;
  }

 private:
  struct Counts {
    std::uint64_t sent = 0;
    std::uint64_t taken = 0;

    bool has_more() const { return sent > taken; }
  };

  void meet(OpenOperation& operation) {
    if (operation.kind != Kind::receive && operation.kind != Kind::probe) return;
    const auto [receiver, communicator, sender, tag] = operation.channel;
    const bool names_tag = tag != Event::any_tag;
    const Channel last{receiver, communicator, sender == no_rank ? std::numeric_limits<Rank>::max() : sender, tag};
    for (auto at = counts_.lower_bound({receiver, communicator, sender, names_tag ? tag : 0});
         at != counts_.end() && at->first <= last; ++at) {
      if (!at->second.has_more() || (names_tag && at->first.tag != tag)) continue;
      operation.is_met = true;
      if (operation.kind == Kind::receive) ++at->second.taken;
      return;
    }
  }

  std::map<Channel, Counts> counts_;
};

// Of the operations that a call may be waiting for.
struct Needs {
  std::set<Rank> ranks;
  std::set<std::uint64_t> tags;
  bool has_any_source = false;
  bool has_messages = false;
  std::size_t count = 0;
};

template <class Value>
void add_sorted(std::vector<Value>& all, std::span<const Value> more) {
  constexpr std::size_t most_kept = 8;
  all.insert(all.end(), more.begin(), more.end());
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  if (all.size() > most_kept) all.resize(most_kept);
}

class Standstills {
 public:
  Standstills(std::span<const Member> members, std::span<RankEnd> ends, const SiteTable& sites)
      : members_(members), ends_(ends), sites_(sites), mail_(ends) {
    for (const Member& member : members) {
      if (!member.process.is_cut_off()) known_to_the_end_.insert(member.process.rank);
    }
  }

  std::vector<Standstill> find() {
    for (std::size_t at = 0; at < members_.size(); ++at) add_rank(members_[at].process, ends_[at].threads);
    std::vector<Standstill> all;
    all.reserve(groups_.size());
    for (auto& [key, group] : groups_) all.push_back(std::move(group));
    std::ranges::stable_sort(all, {}, [](const Standstill& one) { return std::pair(one.state, one.ranks.front()); });
    return all;
  }

 private:
  static bool aborts(const ThreadEnd& thread) {
    return thread.is_in_mpi() && thread.last_mpi_call->name == "MPI_Abort";
  }

  void add_rank(const Process& process, std::span<const ThreadEnd> threads) {
    if (process.ended_well()) {
      add({}, process.rank);
    } else if (process.is_cut_off()) {
      return;
    } else if (const auto aborting = std::ranges::find_if(threads, aborts); aborting != threads.end()) {
      add(described(*aborting, State::aborted), process.rank);
    } else if (std::ranges::none_of(threads, &ThreadEnd::is_in_mpi)) {
      const State state = process.file.is_closed() ? State::exited : State::outside;
      add(threads.empty() ? Standstill{state} : described(threads.front(), state), process.rank);
    } else {
      for (const ThreadEnd& thread : threads) {
        if (thread.is_in_mpi()) add(waiting(thread, process.rank), process.rank);
      }
    }
  }

  Standstill described(const ThreadEnd& thread, State state) const {
    Standstill where{state};
    if (thread.last_mpi_call) {
      const Site& site = sites_[thread.last_mpi_call->site];
      where.call = thread.last_mpi_call->name;
      where.place = file_name(site.place());
    }
    for (const Call* call : thread.stack) where.routine = call->is_timer() ? call->name : where.routine;
    return where;
  }

  // The recording does not say which requests a wait or a test was given, so all that are open count.
  Standstill waiting(const ThreadEnd& thread, Rank rank) {
    const bool is_collective = !thread.own.empty() && thread.own.front().kind == Kind::collective;
    Standstill where = described(thread, is_collective ? State::in_collective : State::in_call);
    const bool takes_requests = where.call.starts_with("MPI_Wait") || where.call.starts_with("MPI_Test") ||
                                where.call.starts_with("MPI_Request_get_status");
    Needs unmet;
    Needs met;
    for (const OpenOperation& operation : thread.own) weigh(operation, unmet, met);
    for (const auto& [tick, request] : thread.requests) {
      if (takes_requests) weigh(request, unmet, met);
    }
    const Needs& named = unmet.count > 0 ? unmet : met;
    where.awaited.assign(named.ranks.begin(), named.ranks.end());
    if (!members_.front().has_tag_classes) where.tags.assign(named.tags.begin(), named.tags.end());
    if (unmet.ranks.empty() || !std::ranges::includes(known_to_the_end_, unmet.ranks)) return where;
    if (unmet.has_messages) where.strays = mail_.strays(rank, where.awaited);
    const bool needs_all = !takes_requests || where.call.ends_with("all");
    const bool has_one_need = met.count == 0 && !unmet.has_any_source && (unmet.count == 1 || unmet.ranks.size() == 1);
    const bool may_find_other = thread.is_polling && thread.polling.is_varied();
    where.is_blocked = (needs_all || has_one_need) && !may_find_other;
    return where;
  }

  void weigh(const OpenOperation& operation, Needs& unmet, Needs& met) {
    if (operation.kind == Kind::collective) {
      const std::vector<Rank> absent = awaited_in(operation);
      ++(absent.empty() ? met : unmet).count;
      unmet.ranks.insert(absent.begin(), absent.end());
      return;
    }
    const bool sends = operation.kind == Kind::send;
    const bool is_met = sends ? mail_.is_taken(operation) : operation.is_met;
    Needs& needs = is_met ? met : unmet;
    const Rank peer = sends ? operation.channel.receiver : operation.channel.sender;
    ++needs.count;
    needs.has_messages = true;
    needs.has_any_source = needs.has_any_source || peer == no_rank;
    if (peer != no_rank) needs.ranks.insert(peer);
    if (operation.channel.tag != Event::any_tag) needs.tags.insert(operation.channel.tag);
  }

  std::vector<Rank> awaited_in(const OpenOperation& collective) {
    const Communicator& communicator = *collective.communicator;
    const std::vector<Rank>& absent = absent_from(communicator, collective.number);
    if (!collective.is_among_neighbours) return absent;
    std::vector<Rank> neighbours;
    for (const std::span<const std::uint64_t> peers : {communicator.sources, communicator.destinations}) {
      for (const std::uint64_t peer : peers) {
        if (const Rank rank = communicator.world_rank(peer); std::ranges::binary_search(absent, rank))
          neighbours.push_back(rank);
      }
    }
    return neighbours;
  }

  const std::vector<Rank>& absent_from(const Communicator& communicator, std::uint64_t number) {
    const auto [entry, is_new] = absent_.try_emplace({communicator.id, number});
    for (std::size_t at = 0; is_new && at < members_.size(); ++at) {
      const Process& other = members_[at].process;
      const auto entered = ends_[at].collectives.find(communicator.id);
      const bool is_behind = entered == ends_[at].collectives.end() || entered->second < number;
      if (is_behind && !other.is_cut_off() && (!communicator.peers || communicator.peers->contains(other.rank)))
        entry->second.push_back(other.rank);
    }
    if (is_new) std::ranges::sort(entry->second);
    return entry->second;
  }

  void add(const Standstill& where, Rank rank) {
    auto key = std::tuple(where.state, where.call, where.place, where.routine, where.awaited, where.is_blocked);
    Standstill& group = groups_.try_emplace(std::move(key), where).first->second;
    add_sorted<std::uint64_t>(group.tags, where.tags);
    add_sorted<Standstill::Stray>(group.strays, where.strays);
    if (group.ranks.empty() || group.ranks.back() != rank) group.ranks.push_back(rank);
  }

  std::span<const Member> members_;
  std::span<const RankEnd> ends_;
  const SiteTable& sites_;
  Mail mail_;
  std::set<Rank> known_to_the_end_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::vector<Rank>> absent_;
  std::map<std::tuple<State, std::string, std::string, std::string, std::vector<Rank>, bool>, Standstill> groups_;
};

}  // namespace

JobEnd find_job_end(std::span<const Member> members, const SiteTable& sites) {
  std::vector<RankEnd> ends(members.size());
  parallel_for(members.size(), [&](std::size_t at) { ends[at] = RankEnd::of(members[at]); });
  const Time time = std::ranges::max_element(ends, {}, &RankEnd::time)->time;
  for (RankEnd& end : ends) {
    for (ThreadEnd& thread : end.threads) {
      thread.is_polling = thread.last_mpi_call != nullptr && thread.polling.lasts_until(time);
      if (!thread.is_in_mpi()) thread.own.clear();
    }
  }
  return {time, Standstills(members, ends, sites).find()};
}

}  // namespace ranksight::recording
