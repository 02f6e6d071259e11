// What a replay needs of the calls. The lanes take turns every few calls, so it is made for a stretch of a lane at a
// time: the graph is then read in long runs, also where it lies on a disk.
#pragma once

#include <span>
#include <vector>

#include "causes/cure.hpp"
#include "causes/wait_states.hpp"

namespace ranksight {

// Who comes last, and when.
struct Ready {
  Time time = std::numeric_limits<Time>::min();
  std::uint32_t rank = no_number;

  void cover(const Ready& other) {
    if (other.time > time || (other.time == time && other.rank < rank)) *this = other;
  }
};

// What a call can be held up by: another rank's call, or a meeting, whose number then stands for the call.
struct Cue {
  CallRef cause;
  Time ready = 0;

  bool is_meeting() const { return !cause.exists(); }
};

// One call. Times are the run's, as recorded.
struct Part {
  Time begin;
  Time ready;
  Time shift;    // how much later it begins with the cure. Until it is played, by its rank's reliefs alone
  Time wait;     // for its cues
  Time movable;  // what an ideal network takes away, if the call does not wait
  CallRef turn;  // the rank's call before it, if that is on another lane
  FunctionId function;
  std::uint32_t waits_for;  // a rank
  std::uint32_t meeting;    // that it contributes to
  std::uint32_t cues_end;
};

// Some calls of one lane, from `first` on.
struct Script {
  std::uint32_t first = 0;
  std::vector<Part> parts;
  std::vector<Cue> cues;

  bool has(std::uint32_t call) const { return call - first < parts.size(); }
};

class ScriptWriter {
 public:
  // `memory` is for the scripts of all lanes together.
  ScriptWriter(const Scope& scope, const WaitStates& waits, const Cure& cure, std::uint64_t memory);

  // Replaces the script of an own lane by that of the calls after it.
  void write_next(std::uint32_t lane, Script& script);

  std::span<const Relief* const> reliefs_of(std::uint32_t rank) const { return reliefs_[rank]; }

 private:
  Ready add_cues(const SyncCall& call, std::span<const Edge> edges, std::uint32_t rank, const Window& times,
                 std::vector<Cue>& cues) const;
  bool moves_at_once(const SyncCall& call, std::uint32_t rank, Time begin) const;

  const Scope& scope_;
  const WaitStates& waits_;
  bool has_ideal_network_;
  std::vector<std::vector<const Relief*>> reliefs_;  // by rank
  std::size_t most_calls_;
  std::vector<SyncCall> calls_;  // room for `fetched`
  std::vector<Edge> edges_;
  std::vector<Time> amounts_;
};

}  // namespace ranksight
