#include "read/recording/amendments.hpp"

#include <list>
#include <set>

#include "read/recording/series.hpp"

namespace ranksight::recording {
namespace {

struct RecordPlace {
  std::uint32_t stream = 0;
  std::uint64_t nth = 0;
};

void for_each_placed_event(const Process& process, const std::function<void(const Event&, RecordPlace)>& visit) {
  for (const std::uint32_t stream : process.file.thread_streams()) {
    try {
      std::uint64_t nth = 0;
      process.file.for_each_event(stream, [&](const Event& event) { visit(event, {stream, nth++}); });
    } catch (const Malformed&) {  // NOLINT(bugprone-empty-catch): the pass that reads the lanes reports it
    }
  }
}

struct Receive {
  std::uint64_t posted = 0;  // a tick
  std::uint64_t tick = 0;
  std::uint64_t peer = 0;
  RecordPlace place;
};

// The recorded messages of one communicator, sender, receiver and tag.
struct RecordedChannel {
  std::vector<Time> sends;
  std::vector<Receive> receives;
  std::size_t unseen = 0;  // receives that have been found to be of it

  std::size_t posted_before(std::uint64_t tick) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(receives, tick, {}, &Receive::posted) - receives.begin());
  }

  Time next_send_at(std::uint64_t tick) const {
    return sends[std::min(posted_before(tick) + unseen, sends.size() - 1)];
  }
};

// What comes to one rank on one communicator.
struct Inbox {
  using Source = std::pair<Rank, std::uint64_t>;  // the sender and the tag

  std::map<Source, RecordedChannel> channels;
  std::map<Source, std::int64_t> unreceived;  // by the tag as it is counted, and with what was not recorded
};

// By communicator and receiver.
using Inboxes = std::map<std::pair<std::uint32_t, Rank>, Inbox>;

struct Amendment {
  RecordPlace place;
  std::optional<Event> added{};
};

// Null unless it is a message to one of the inboxes.
Inbox* count_message(const Member& member, const Skipped& some, Inboxes& inboxes) {
  if (some.kind != layout::Event::send && some.kind != layout::Event::receive) return nullptr;
  const std::optional<Side> side = Side::of(member, some.kind, some.communicator, some.peer, some.tag);
  const auto found = side ? inboxes.find({side->communicator, side->receiver}) : inboxes.end();
  if (found == inboxes.end()) return nullptr;
  const auto count = static_cast<std::int64_t>(std::min<std::uint64_t>(some.count, 1U << 31U));
  found->second.unreceived[{side->sender, side->tag}] += side->receives ? -count : count;
  return &found->second;
}

// Puts its messages into the inboxes, but for the cancelled ones, which it gives.
std::vector<Amendment> sort_messages(const Member& member, Inboxes& inboxes) {
  const Process& process = member.process;
  std::multiset<Posting> cancelled(process.cancelled_sends.begin(), process.cancelled_sends.end());
  std::vector<Amendment> left_out;
  if (cancelled.empty() && inboxes.empty()) return left_out;
  for (const Pause& pause : process.breaks) {
    for (const Skipped& some : pause.skipped) count_message(member, some, inboxes);
  }
  for_each_placed_event(process, [&](const Event& event, RecordPlace place) {
    const bool sends = event.kind == layout::Event::send;
    if (sends && cancelled.extract({event.communicator, event.peer, event.tag, event.tick})) {
      left_out.push_back({place});
    } else if (Inbox* const inbox =
                   count_message(member, {event.kind, event.communicator, event.peer, event.tag, 1}, inboxes)) {
      if (sends) {
        inbox->channels[{process.rank, event.tag}].sends.push_back(process.clock.time_of(event.tick));
      } else {
        const Rank sender = member.communicators[event.communicator].world_rank(event.peer);
        inbox->channels[{sender, event.tag}].receives.push_back(
            {event.tick - event.ago, event.tick, event.peer, place});
      }
    }
  });
  return left_out;
}

// Finds the messages of one inbox's wildcards, which must be asked for in the order of their posting.
class WildcardMatcher {
 public:
  WildcardMatcher(const Member& member, Inbox& inbox) : member_(member) {
    for (auto& [source, channel] : inbox.channels) {
      std::int64_t& unreceived = inbox.unreceived[{source.first, member.counted_tag(source.second)}];
      if (unreceived <= 0 || channel.sends.empty()) continue;
      std::ranges::sort(channel.sends);
      std::ranges::stable_sort(channel.receives, {}, &Receive::posted);
      candidates_.push_back({source, &channel, &unreceived});
    }
    candidates_.sort([](const Candidate& one, const Candidate& other) {
      return one.channel->sends.front() < other.channel->sends.front();
    });
  }

  // It has its message by the end of the next receive of that channel. Without such a receive, nothing needs its end.
  std::optional<Amendment> end_of(const Posting& wildcard) {
    const Candidate* const taken = candidate_for(wildcard);
    if (!taken) return {};
    --*taken->unreceived;
    ++taken->channel->unseen;
    const std::size_t next = taken->channel->posted_before(wildcard.tick);
    if (next == taken->channel->receives.size()) return {};
    const Receive& later = taken->channel->receives[next];
    return Amendment{later.place, Event{.kind = layout::Event::receive,
                                        .tick = later.tick,
                                        .communicator = wildcard.communicator,
                                        .peer = later.peer,
                                        .tag = taken->source.second,
                                        .ago = later.tick - wildcard.tick}};
  }

 private:
  struct Candidate {
    Inbox::Source source;
    RecordedChannel* channel;
    std::int64_t* unreceived;
  };

  // Of the channels with more sends than receives, the one whose next message was sent first.
  const Candidate* candidate_for(const Posting& wildcard) {
    const Rank named = member_.communicators[wildcard.communicator].world_rank(wildcard.peer);
    const Candidate* best = nullptr;
    Time earliest = std::numeric_limits<Time>::max();
    for (auto one = candidates_.begin(); one != candidates_.end() && one->channel->sends.front() < earliest;) {
      if (*one->unreceived == 0) {
        one = candidates_.erase(one);
        continue;
      }
      const auto [sender, tag] = one->source;
      const bool fits =
          (wildcard.peer == 0 || sender == named) && (wildcard.tag == Event::any_tag || wildcard.tag == tag);
      if (const Time sent = one->channel->next_send_at(wildcard.tick); fits && sent < earliest) {
        earliest = sent;
        best = &*one;
      }
      ++one;
    }
    return best;
  }

  const Member& member_;
  std::list<Candidate> candidates_;  // by their first sends
};

// By the process's own numbers for its communicators, and each in the order of posting.
using Wildcards = std::map<std::uint64_t, std::vector<Posting>>;

Wildcards wildcards_of(const Member& member) {
  Wildcards all;
  for (const Posting& one : member.process.unseen_wildcards) {
    if (one.communicator < member.communicators.size()) all[one.communicator].push_back(one);
  }
  for (auto& [communicator, some] : all) std::ranges::stable_sort(some, {}, &Posting::tick);
  return all;
}

}  // namespace

void amend_messages(std::span<Process> processes, std::span<const Member> members) {
  Inboxes inboxes;
  const auto inbox_of = [&](const Member& member, std::uint64_t communicator) -> Inbox& {
    return inboxes[{member.communicators[communicator].id, member.process.rank}];
  };
  std::vector<Wildcards> wildcards_by_member;
  for (const Member& member : members) {
    for (const auto& [communicator, wildcards] : wildcards_by_member.emplace_back(wildcards_of(member)))
      inbox_of(member, communicator);
  }
  std::vector<std::vector<Amendment>> amendments;
  amendments.reserve(members.size());
  for (const Member& member : members) amendments.push_back(sort_messages(member, inboxes));
  for (std::size_t at = 0; at < members.size(); ++at) {
    for (const auto& [communicator, wildcards] : wildcards_by_member[at]) {
      WildcardMatcher matcher(members[at], inbox_of(members[at], communicator));
      for (const Posting& wildcard : wildcards) {
        if (const std::optional<Amendment> end = matcher.end_of(wildcard)) amendments[at].push_back(*end);
      }
    }
    for (const auto& [place, added] : amendments[at]) processes[at].file.amend(place.stream, place.nth, added);
  }
}

}  // namespace ranksight::recording
