#include "read/recording/series.hpp"

#include <set>

namespace ranksight::recording {
namespace {

// Calls that a side recorded without a break.
struct Stretch {
  std::uint64_t first;  // its place in the series
  std::uint64_t count;

  bool operator==(const Stretch&) const = default;
};

struct SideTally {
  // By how many of the rank's pauses have begun.
  std::map<std::size_t, std::uint64_t> skipped;
  std::map<std::size_t, std::uint64_t> recorded;
  std::set<std::uint32_t> threads;

  std::vector<Stretch> stretches() const {
    std::vector<Stretch> all;
    std::uint64_t place = 0;
    for (auto skip = skipped.begin(); const auto& [pauses, count] : recorded) {
      for (; skip != skipped.end() && skip->first <= pauses; ++skip) place += skip->second;
      if (all.empty() || all.back().first + all.back().count != place) all.push_back({place, 0});
      all.back().count += count;
      place += count;
    }
    return all;
  }
};

using Tallies = std::map<Side, SideTally>;

Side first_side_of(Side side) {
  side.rank = no_rank;
  side.receives = false;
  return side;
}

Tallies skipped_by(const Member& member) {
  Tallies tallies;
  for (std::size_t begun = 0; const Pause& pause : member.process.breaks) {
    ++begun;
    for (const auto& [kind, communicator, peer, tag, count] : pause.skipped) {
      if (const std::optional<Side> side = Side::of(member, kind, communicator, peer, tag))
        tallies[*side].skipped[begun] += count;
    }
  }
  return tallies;
}

void count_recorded(const Member& member, const std::set<Side>& upset, Tallies& tallies) {
  const Process& process = member.process;
  for (const std::uint32_t stream : process.file.thread_streams()) {
    try {
      process.file.for_each_event(stream, [&](const Event& event) {
        const std::optional<Side> side = Side::of(member, event.kind, event.communicator, event.peer, event.tag);
        if (!side || !upset.contains(first_side_of(*side))) return;
        const auto later = std::ranges::upper_bound(process.breaks, event.tick, {}, &Pause::begin);
        SideTally& tally = tallies[*side];
        ++tally.recorded[static_cast<std::size_t>(later - process.breaks.begin())];
        tally.threads.insert(stream);
      });
    } catch (const Malformed&) {  // NOLINT(bugprone-empty-catch): the pass that reads the lanes reports it
    }
  }
}

Tallies tallies_of(std::span<const Member> members) {
  std::vector<Tallies> by_member;
  std::set<Side> upset;
  for (const Member& member : members) {
    for (const auto& [side, tally] : by_member.emplace_back(skipped_by(member))) upset.insert(first_side_of(side));
  }
  if (upset.empty()) return {};
  parallel_for(members.size(), [&](std::size_t at) { count_recorded(members[at], upset, by_member[at]); });
  Tallies all;
  for (Tallies& some : by_member) all.merge(some);
  return all;
}

}  // namespace

std::optional<Side> Side::of(const Member& member, layout::Event kind, std::uint64_t communicator, std::uint64_t peer,
                             std::uint64_t tag) {
  using enum layout::Event;
  const bool is_collective = kind == collective || kind == collective_start;
  const bool sends = kind == send || kind == signal;
  const bool receives = kind == receive || kind == signalled;
  if ((!is_collective && !sends && !receives) || communicator >= member.communicators.size()) return {};
  const Communicator& known = member.communicators[communicator];
  const Rank rank = member.process.rank;
  if (is_collective) return Side{.communicator = known.id, .rank = rank};
  const Rank other = known.world_rank(peer);
  return Side{known.id, sends ? rank : other, sends ? other : rank, member.counted_tag(tag), rank, receives};
}

Series::Series(std::span<const Member> members, std::uint32_t first_free_id) {
  const Tallies tallies = tallies_of(members);
  // A hole can cut a call in two, and the half that is left is matched with nothing.
  const bool has_holes = std::ranges::any_of(
      members, [](const Member& one) { return one.process.breaks.size() > one.process.pauses.size(); });
  std::map<std::pair<std::uint32_t, std::size_t>, std::uint32_t> ids;  // by communicator and piece
  const auto id_of = [&](const Side& side, std::size_t piece) {
    return ids.try_emplace({side.communicator, piece}, first_free_id + ids.size()).first->second;
  };
  for (auto first = tallies.begin(), last = first; first != tallies.end(); first = last) {
    std::vector<std::uint64_t> starts;
    bool is_alike = !has_holes;
    for (const auto model = first->second.stretches();
         last != tallies.end() && last->first.series() == first->first.series(); ++last) {
      const std::vector<Stretch> own = last->second.stretches();
      is_alike = is_alike && own == model;
      for (const Stretch& stretch : own) starts.push_back(stretch.first);
    }
    if (is_alike) continue;
    std::ranges::sort(starts);
    starts.erase(std::ranges::unique(starts).begin(), starts.end());
    for (std::size_t unmatched = starts.size(); const auto& [side, tally] : std::ranges::subrange(first, last)) {
      std::vector<Cut>& cuts = cuts_[side];
      // A thread cannot tell the place of its calls among another's, so such a side is matched with no other.
      if (tally.threads.size() > 1) {
        cuts.push_back({0, id_of(side, unmatched++)});
        continue;
      }
      for (std::uint64_t before = 0; const auto [place, count] : tally.stretches()) {
        for (auto start = std::ranges::lower_bound(starts, place); start != starts.end() && *start - place < count;
             ++start)
          cuts.push_back({before + *start - place, id_of(side, static_cast<std::size_t>(start - starts.begin()))});
        before += count;
      }
    }
  }
}

std::uint32_t Series::Cursor::look_up(const Event& event, std::uint32_t own) {
  const std::optional<Side> side = Side::of(member_, event.kind, event.communicator, event.peer, event.tag);
  const auto cuts = side ? series_.cuts_.find(*side) : series_.cuts_.end();
  if (cuts == series_.cuts_.end()) return own;
  const auto after = std::ranges::upper_bound(cuts->second, counts_[*side]++, {}, &Cut::recorded);
  return after == cuts->second.begin() ? own : std::prev(after)->id;
}

}  // namespace ranksight::recording
