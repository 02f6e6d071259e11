// What ranksight's own recordings, and the dumps of PyTorch's flight recorder, tell beyond a timeline.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/events.hpp"

namespace ranksight {

// What the timers of one thread measured while a call path was innermost.
struct PathUse {
  Rank rank = 0;
  ContextId context = ContextId::idle;
  std::uint64_t calls = 0;
  Time cpu = 0;
  std::optional<std::uint64_t> heap{};  // the most bytes seen
};

// It has the last calls that communicate, and nothing of the work between them.
constexpr std::string_view dump_format = "flight_recorder";

// What such dumps add to a Standstill.
struct DumpedCall {
  // Why the call has not ended. The ranks meant are the standstill's `awaited`.
  enum class Hold : std::uint8_t {
    none,         // it has ended, and is the last of these ranks
    differs,      // other ranks made another call, or one of another size, in its place
    absent,       // those ranks never made theirs
    left_behind,  // other ranks have finished it
    undumped,     // there is no dump of those ranks
    queued,       // those ranks made theirs after a call that has not ended either
    all_entered,  // nobody is missing
    unlisted,     // nobody is known to be missing, but the dumps do not list the group's members
  };

  Hold hold = Hold::none;
  std::string group{};         // "0 (default_pg)"
  std::uint64_t sequence = 0;  // of a collective in its group; 0 for a message
  std::string tensors{};       // "1,024 elements of Float"; may be empty
  bool has_failed = false;     // it is over all the same, as after a timeout

  auto operator<=>(const DumpedCall&) const = default;
};

// Where some ranks were when the recording of an unfinished job ends.
struct Standstill {
  enum class State : std::uint8_t {
    in_collective,
    in_call,
    outside,  // of MPI; `call` is the last that it made, if any
    exited,   // the same, and its process has ended without MPI_Finalize
    finished,
    aborted,  // it has called MPI_Abort
  };

  // A message that was sent to these ranks, and that none of their receives takes.
  struct Stray {
    Rank from = 0;
    std::uint64_t tag = 0;

    auto operator<=>(const Stray&) const = default;
  };

  State state = State::finished;
  std::string call{};
  std::string place{};          // "solver.c:88"; may be empty
  std::string routine{};        // the innermost timer; may be empty
  std::vector<Rank> awaited{};  // those that have not entered the collective, or that messages are open with
  std::vector<Rank> ranks{};
  std::vector<std::uint64_t> tags{};  // of the messages that are open; none for a wildcard
  std::vector<Stray> strays{};        // a few, from the ranks that are awaited
  bool is_blocked = false;            // only the awaited ranks can end its wait: nothing that would is on its way
  std::optional<DumpedCall> dumped{};
};

// By MPI_Pcontrol, on the rank's own clock.
struct RankPause {
  Rank rank = 0;
  Time begin = 0;
  Time end = 0;
};

// Of one call path and site, while a lane shows `summed_name`.
struct SummedPath {
  LaneId lane{};
  ContextId context = ContextId::idle;
  SiteId site = SiteId::none;
  std::uint64_t calls = 0;
  Time time = 0;  // while it is innermost
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;  // these three as in a CallSiteRow
  std::uint64_t carried = 0;
};

// Where a thread ran. Cores rise.
struct Placement {
  LaneId lane{};
  std::vector<std::uint32_t> allowed{};
  std::vector<std::uint32_t> used{};  // for a notable part of its work
  Time without_core = 0;              // in its work
};

// How long samples have seen a function on one of its lines, or in what it calls from there. Over all ranks.
struct LineTime {
  FunctionId function = FunctionId::idle;
  SiteId line = SiteId::none;
  Time time = 0;
};

struct Recorded {
  std::vector<PathUse> paths;
  std::vector<Standstill> standstills;  // none if the job ended well
  std::vector<RankPause> pauses;
  bool is_paused_alike = true;  // all ranks left out the same messages and collectives
  Time start_up_end = 0;        // on the first rank's clock; 0 if it is not known
  bool has_stacks = false;
  std::vector<Placement> placements{};  // by lane
  std::vector<LineTime> lines{};
  // The files that its debug information names, each with the time since 1970 by which it was built or run.
  std::map<std::string, Time, std::less<>> source_files{};
  bool is_made_here = false;  // by this user, and not copied. Only the cache keeps that

  // Of a run that has outgrown its size.
  std::vector<RankPause> holes{};       // in which one of a rank's threads has sums alone
  std::vector<SummedPath> path_sums{};  // by lane
  std::vector<TransferSum> transfer_sums{};

  auto path_sums_of(LaneId lane) const { return std::ranges::equal_range(path_sums, lane, {}, &SummedPath::lane); }
  const Placement* placement_of(LaneId lane) const {
    const auto found = std::ranges::equal_range(placements, lane, {}, &Placement::lane);
    return found.empty() ? nullptr : &found.front();
  }
};

}  // namespace ranksight
