#include "read/recording/standstill.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"

namespace ranksight::recording {
namespace {

using State = Standstill::State;

// Of one thread.
struct ThreadEnd {
  std::vector<const Call*> stack;
  const Call* last_mpi_call = nullptr;
  const Communicator* collective = nullptr;  // of the last MPI call
  std::uint64_t entered = 0;                 // its tick
  std::multimap<std::uint64_t, Rank> open_receives;
  std::set<Rank> peers;  // that the last MPI call names itself

  bool is_in_mpi() const { return !stack.empty() && stack.back()->is_mpi; }
};

struct RankEnd {
  Time time = 0;
  std::vector<ThreadEnd> threads{};
  std::map<std::uint32_t, std::uint64_t> collectives{};  // how many it has entered, by communicator
};

void follow(const Event& event, const Member& member, ThreadEnd& thread, RankEnd& rank) {
  using enum layout::Event;
  if (event.kind == enter) {
    const Call& call = member.process.calls.at(event.call);
    thread.stack.push_back(&call);
    if (!call.is_mpi) return;
    thread.last_mpi_call = &call;
    thread.collective = nullptr;
    thread.entered = event.tick;
    thread.peers.clear();
  }
  if (event.kind == leave && !thread.stack.empty()) thread.stack.pop_back();
  if (event.kind == enter || event.kind == leave || event.kind == note || event.kind == failed) return;

  const Communicator& communicator = member.communicators.at(event.communicator);
  const Rank peer = communicator.world_rank(event.peer);
  if (event.kind == collective) ++rank.collectives[(thread.collective = &communicator)->id];
  if (event.kind == send || event.kind == post) thread.peers.insert(peer);
  if (event.kind == post && thread.last_mpi_call && !contains(thread.last_mpi_call->name, "Probe"))
    thread.open_receives.emplace(thread.entered, peer);
  if (event.kind != receive) return;
  const auto [first, last] = thread.open_receives.equal_range(thread.entered - event.ago);
  const auto named = std::find_if(first, last, [&](const auto& open) { return open.second == peer; });
  if (first != last) thread.open_receives.erase(named == last ? first : named);
}

RankEnd end_of(const Member& member) {
  const Process& process = member.process;
  RankEnd rank{process.clock.last_known()};
  for (const Pause& pause : process.pauses) {
    for (const Skipped& skipped : pause.skipped) {
      if (skipped.kind == layout::Event::collective && skipped.communicator < member.communicators.size())
        rank.collectives[member.communicators[skipped.communicator].id] += skipped.count;
    }
  }
  for (const std::uint32_t stream : process.file.thread_streams()) {
    ThreadEnd& thread = rank.threads.emplace_back();
    std::uint64_t tick = 0;
    try {
      process.file.for_each_event(stream, [&](const Event& event) {
        follow(event, member, thread, rank);
        tick = event.tick;
      });
    } catch (const Malformed&) {          // NOLINT(bugprone-empty-catch): the pass that reads the lanes reports it
    } catch (const std::out_of_range&) {  // NOLINT(bugprone-empty-catch): a running job has defined more meanwhile
    }
    if (tick > 0) rank.time = std::max(rank.time, process.clock.time_of(tick));
  }
  return rank;
}

class Standstills {
 public:
  Standstills(std::span<const Member> members, std::span<const RankEnd> ends, const SiteTable& sites)
      : members_(members), ends_(ends), sites_(sites) {}

  std::vector<Standstill> find() {
    for (std::size_t at = 0; at < members_.size(); ++at) {
      const Process& process = members_[at].process;
      if (process.is_cut_off() && !process.ended_well()) continue;
      const std::vector<ThreadEnd>& threads = ends_[at].threads;
      if (process.ended_well()) {
        add({}, process.rank);
      } else if (std::ranges::none_of(threads, &ThreadEnd::is_in_mpi)) {
        Standstill outside = threads.empty() ? Standstill{} : described(threads.front());
        outside.state = process.file.is_closed() ? State::exited : State::outside;
        add(outside, process.rank);
      }
      for (const ThreadEnd& thread : threads) {
        if (thread.is_in_mpi() && !process.ended_well()) add(waiting(thread, at), process.rank);
      }
    }
    std::vector<Standstill> all;
    all.reserve(groups_.size());
    for (auto& [key, group] : groups_) all.push_back(std::move(group));
    std::ranges::stable_sort(all, {}, [](const Standstill& one) { return std::pair(one.state, one.ranks.front()); });
    return all;
  }

 private:
  Standstill described(const ThreadEnd& thread) const {
    Standstill where;
    if (thread.last_mpi_call) {
      const Site& site = sites_[thread.last_mpi_call->site];
      where.call = thread.last_mpi_call->name;
      where.place = file_name(site.place());
    }
    for (const Call* call : thread.stack) where.routine = call->is_mpi ? where.routine : call->name;
    return where;
  }

  Standstill waiting(const ThreadEnd& thread, std::size_t member) {
    Standstill where = described(thread);
    where.state = thread.collective ? State::in_collective : State::in_call;
    if (thread.collective) {
      where.awaited = absent_from(*thread.collective, ends_[member].collectives.at(thread.collective->id));
      return where;
    }
    std::set<Rank> peers = thread.peers;
    if (where.call.starts_with("MPI_Wait") || where.call.starts_with("MPI_Test")) {
      for (const auto& [tick, peer] : thread.open_receives) peers.insert(peer);
    }
    peers.erase(no_rank);
    where.awaited.assign(peers.begin(), peers.end());
    return where;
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
    return entry->second;
  }

  void add(const Standstill& where, Rank rank) {
    auto key = std::tuple(where.state, where.call, where.place, where.routine, where.awaited);
    std::vector<Rank>& ranks = groups_.try_emplace(std::move(key), where).first->second.ranks;
    if (ranks.empty() || ranks.back() != rank) ranks.push_back(rank);
  }

  std::span<const Member> members_;
  std::span<const RankEnd> ends_;
  const SiteTable& sites_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::vector<Rank>> absent_;
  std::map<std::tuple<State, std::string, std::string, std::string, std::vector<Rank>>, Standstill> groups_;
};

}  // namespace

JobEnd find_job_end(std::span<const Member> members, const SiteTable& sites) {
  std::vector<RankEnd> ends(members.size());
  parallel_for(members.size(), [&](std::size_t at) { ends[at] = end_of(members[at]); });
  return {std::ranges::max(ends, {}, &RankEnd::time).time, Standstills(members, ends, sites).find()};
}

}  // namespace ranksight::recording
