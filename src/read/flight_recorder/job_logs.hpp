#pragma once

#include <map>
#include <span>

#include "model/recorded.hpp"
#include "read/flight_recorder/rank_log.hpp"

namespace ranksight::flight_recorder {

// The logs of all ranks that have one, seen by process group.
class JobLogs {
 public:
  // `logs` rise by rank.
  JobLogs(const Catalogue& catalogue, std::span<const RankLog* const> logs, Rank job_size);

  const Catalogue& catalogue() const { return catalogue_; }
  std::span<const RankLog* const> logs() const { return logs_; }

  // Null if the rank has no dump.
  const RankLog* log_of(Rank rank) const;

  // In the order in which the ranks first use them.
  std::span<const GroupId> groups() const { return groups_; }

  // Rising. Where the dumps list none, all that are known to belong to it.
  std::span<const Rank> members(GroupId group) const { return views_.at(group).members; }

  bool has_entered(const RankLog& log, GroupId group, std::uint32_t sequence) const;

  // A standstill in this call, as yet without ranks.
  Standstill place_in(CallId call, GroupId group, std::uint32_t sequence, std::uint64_t elements) const;

 private:
  struct View {
    std::vector<Rank> members{};
    std::int64_t slot = -1;  // on its first rank
    std::uint32_t latest = 0;
  };

  const Catalogue& catalogue_;
  std::span<const RankLog* const> logs_;
  std::vector<GroupId> groups_;
  std::map<GroupId, View> views_;
};

// For the first collective of a group in which its ranks disagree, one for each thing that they called.
std::vector<Standstill> find_mismatch(const JobLogs& job, GroupId group);

// Empty unless some call has not finished, or cannot have.
std::vector<Standstill> find_standstills(const JobLogs& job);

}  // namespace ranksight::flight_recorder
