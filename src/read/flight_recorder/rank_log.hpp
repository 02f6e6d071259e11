// What is kept of one rank's dump.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "read/flight_recorder/catalogue.hpp"

namespace ranksight::flight_recorder {

enum class Outcome : std::uint8_t {
  finished,
  over,    // gloo's: it has finished or failed
  failed,  // as after a timeout
  open,
};

// An entry.
struct Posted {
  Time created = 0;
  Time duration = -1;  // if it was measured
  std::uint64_t elements = 0;
  std::uint32_t sequence = 0;  // of the group's latest collective, this one included
  std::uint32_t position = 0;  // in the dump; the calls of a batch share that of its first
  std::uint32_t ordinal = 0;   // of a message: how many like it, with the same peer, the dump has before it
  std::uint32_t group = 0;     // in RankLog::groups
  CallId call{};
  Rank peer = no_rank;  // in the job
  Outcome outcome = Outcome::finished;
  bool is_wrapper = false;  // it only ends a batch of messages
};

// The little that is kept of every collective, to compare the ranks.
struct Made {
  std::uint32_t sequence = 0;
  CallId call{};
  std::uint64_t elements = 0;
};

struct MessageCounts {
  std::uint32_t sends = 0;
  std::uint32_t receives = 0;
};

struct GroupLog {
  GroupId id{};
  std::int64_t slot = -1;
  std::uint32_t entered = 0;      // the number of its latest collective
  bool numbers_messages = false;  // old releases count them as collectives, so the ranks' numbers differ
  std::vector<Made> made{};       // rising
  std::vector<Posted> unsure{};   // of gloo, the last that are `over`
  std::map<Rank, MessageCounts> messages{};
};

struct RankLog {
  Rank rank = 0;
  bool is_whole = true;  // it has all the rank's calls from the first
  std::vector<GroupLog> groups{};
  std::vector<GroupStatus> statuses{};
  std::vector<Posted> unfinished{};  // open or failed, in order
  std::optional<Posted> last{};
  Extent times{};
  Extent finished_times{};  // when the calls that have ended were made
  Time timeout = 0;
  Rank job_size = 0;  // at least
  std::uint64_t damaged = 0;

  const GroupLog* find(GroupId id) const {
    const auto found = std::ranges::find(groups, id, &GroupLog::id);
    return found == groups.end() ? nullptr : &*found;
  }
};

// Fills `log`, which has its rank, and gives all the entries that are sound. Throws Malformed.
std::vector<Posted> digest(const Dump& dump, Catalogue& catalogue, RankLog& log);

}  // namespace ranksight::flight_recorder
