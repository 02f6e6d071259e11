#include "read/recording/groups.hpp"

namespace ranksight::recording {
namespace {

constexpr std::int64_t most_rank = std::numeric_limits<Rank>::max();

}  // namespace

Group::Group(std::string_view runs) {
  try {
    std::uint64_t start = 0;
    for (ByteReader in(runs); !in.at_end(); start += static_cast<std::uint64_t>(runs_.back().length)) {
      runs_.push_back({start, in.below<std::int64_t>(most_rank) - 1,
                       std::clamp(in.signed_varint(), -most_rank, most_rank), in.below<std::int64_t>(most_rank)});
    }
  } catch (const Malformed&) {
    return;  // its transfers are then counted as having no known peer
  }
}

Rank Group::world_rank(std::uint64_t member) const {
  const auto after = std::ranges::upper_bound(runs_, member - 1, {}, &Run::start);
  if (member == 0 || after == runs_.begin()) return no_rank;
  const Run& run = *std::prev(after);
  if (std::cmp_greater_equal(member - 1 - run.start, run.length)) return no_rank;
  const std::int64_t rank = run.first + run.step * static_cast<std::int64_t>(member - 1 - run.start);
  return rank >= 0 && rank <= most_rank ? static_cast<Rank>(rank) : no_rank;
}

bool Group::contains(Rank rank) const {
  return std::ranges::any_of(runs_, [&](const Run& run) {
    const std::int64_t steps = run.step == 0 ? 0 : (rank - run.first) / run.step;
    return steps >= 0 && steps < run.length && run.first + steps * run.step == rank;
  });
}

Rank Communicator::world_rank(std::uint64_t peer) const {
  if (peers) return peers->world_rank(peer);
  return peer == 0 || peer > most_rank ? no_rank : static_cast<Rank>(peer - 1);
}

std::vector<Communicator> Communicators::of(const Process& process) {
  std::vector<Communicator> all(1);
  std::map<Origin, std::size_t> made;
  for (const auto& [parent, members, remote_members, sources, destinations, persistent] : process.communicators) {
    const Entry* const local = group(members);
    const Entry* const peers = remote_members.empty() ? local : group(remote_members);
    const bool is_in_order = local->first <= peers->first;
    const Origin origin{parent == 0 ? no_communicator : all[parent - 1].id, is_in_order ? local : peers,
                        is_in_order ? peers : local};
    const auto id = ids_.try_emplace({origin, made[origin]++}, ids_.size() + 1).first->second;
    all.push_back({id, &peers->second, peers != local, sources, destinations, persistent});
  }
  return all;
}

}  // namespace ranksight::recording
