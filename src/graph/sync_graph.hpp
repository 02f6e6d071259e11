// Which calls of which ranks depend on each other. Ranks are named by their position in LaneTable::ranks, and times are
// on each rank's own clock.
#pragma once

#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "base/spill_arena.hpp"
#include "model/function_kind.hpp"
#include "model/ids.hpp"
#include "team/shares.hpp"

namespace ranksight {

constexpr std::uint32_t no_number = std::numeric_limits<std::uint32_t>::max();

// A call that sends, receives, waits or takes part in a collective.
struct SyncCall {
  Time begin = 0;
  Time end = 0;
  Time ready = 0;  // from when others may go on: its begin, or the notice of a split-phase barrier
  FunctionId function = FunctionId::idle;
  std::uint32_t meeting = no_number;  // one collective, by a number that all its calls share
  std::uint32_t first_link = 0;
  Collective collective = Collective::none;
  bool contributes = false;  // others in its meeting wait for it
  bool awaits = false;       // it waits for those that contribute
  bool on_main_thread = true;

  // No rank can leave such a call before all have entered it.
  bool synchronises() const {
    return meeting != no_number && (collective == Collective::barrier || collective == Collective::all_reduce);
  }
};

struct CallRef {
  std::uint32_t rank = no_number;
  std::uint32_t call = no_number;
};

// A call cannot end before `cause` is ready.
struct Link {
  CallRef cause;
  Time ready = 0;            // the cause's, which another process may hold
  std::uint32_t length = 0;  // of a message's cause, or 4 s if it is longer
  bool is_message =
      true;  // else the cause posts the receive for this call's send, which holds it up only if it is large
};

struct RankSync {
  std::span<SyncCall> calls;  // by begin
  std::span<Link> links;

  std::span<const Link> links_of(std::size_t call) const {
    const std::size_t last = call + 1 < calls.size() ? calls[call + 1].first_link : links.size();
    return links.subspan(calls[call].first_link, last - calls[call].first_link);
  }
};

// In a team, each process has the calls and links of its own ranks alone.
struct SyncGraph {
  Shares shares;                      // of the ranks
  std::shared_ptr<SpillArena> arena;  // holds the calls and links
  std::vector<RankSync> ranks;
  std::uint32_t meetings = 0;
  bool meetings_by_name = false;  // some have no communicator
  std::uint64_t matched = 0;      // messages
  std::uint64_t guessed = 0;      // whose receive is not recorded, but can be told from the order of the waits
  std::uint64_t unmatched = 0;

  const SyncCall& operator[](const CallRef& ref) const { return ranks[ref.rank].calls[ref.call]; }
  Team& team() const { return shares.team(); }
  bool is_empty() const { return meetings == 0 && matched + guessed == 0; }

  // Calls visit(ref, call) for each call of this process, rank by rank.
  template <class Visit>
  void for_each_call(Visit visit) const {
    for (const std::uint32_t rank : shares.own()) {
      for (std::uint32_t call = 0; call < ranks[rank].calls.size(); ++call)
        visit(CallRef{rank, call}, ranks[rank].calls[call]);
      arena->note_use(2 * ranks[rank].calls.size_bytes());
    }
  }
};

}  // namespace ranksight
