#pragma once

#include <map>

#include "graph/sync_collector.hpp"

namespace ranksight {

// The nth collective of each rank's threads on a communicator, or else of one name, is one meeting. Until it is
// numbered, each collective's `meeting` holds its communicator. The steps come in this order, and own ranks may take
// theirs in parallel.
class MeetingNumbers {
 public:
  MeetingNumbers(Graph& graph, const LaneTable& table) : graph_(graph), table_(table) {}

  void count(std::uint32_t rank);
  void allot();
  void number(std::uint32_t rank) const;

  // Adds those of GPUs. And a non-blocking one may not advance until all ranks wait for it, so the calls that end it
  // are a second, loose meeting.
  void finish(std::span<const LaneSync> lanes);

 private:
  Graph& graph_;
  const LaneTable& table_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::uint32_t> by_series_;  // its length, and once they are allotted its first number
};

}  // namespace ranksight
