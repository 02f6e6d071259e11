// What each rank of an unfinished job has begun and not ended.
#pragma once

#include "read/recording/groups.hpp"
#include "read/recording/polling.hpp"

namespace ranksight::recording {

// Messages that are matched in order. In a receive, the sender may be no_rank and the tag Event::any_tag.
struct Channel {
  Rank receiver = no_rank;
  std::uint32_t communicator = 0;
  Rank sender = no_rank;
  std::uint64_t tag = 0;

  auto operator<=>(const Channel&) const = default;
};

struct OpenOperation {
  enum class Kind : std::uint8_t { send, receive, probe, collective };

  Kind kind = Kind::send;
  Channel channel{};  // a collective has only the tag of its start
  const Communicator* communicator = nullptr;
  std::uint64_t number = 0;  // of a send in its channel, or a collective in its communicator, from 1
  bool is_among_neighbours = false;
  bool is_met = false;  // of a receive or probe: a message for it is on its way
};

struct ThreadEnd {
  explicit ThreadEnd(const Process& process) : polling(process) {}

  bool is_in_mpi() const { return is_polling || (!stack.empty() && stack.back()->is_mpi); }

  std::vector<const Call*> stack;
  const Call* last_mpi_call = nullptr;
  std::uint64_t entered = 0;                             // its tick
  std::vector<OpenOperation> own;                        // what it would end itself
  std::multimap<std::uint64_t, OpenOperation> requests;  // by the tick of their start
  PollingRun polling;
  bool is_polling = false;  // set once the job's end is known
};

struct RankEnd {
  // Takes a pass over its events.
  static RankEnd of(const Member& member);

  Time time = 0;
  std::vector<ThreadEnd> threads{};
  std::map<std::uint32_t, std::uint64_t> collectives{};  // how many it has entered, by communicator
  std::map<Channel, std::uint64_t> sent{};
  std::map<Channel, std::uint64_t> received{};
};

}  // namespace ranksight::recording
