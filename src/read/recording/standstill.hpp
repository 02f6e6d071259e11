// Where each rank of an unfinished job is.
#pragma once

#include "model/recorded.hpp"
#include "read/recording/groups.hpp"

namespace ranksight::recording {

struct JobEnd {
  Time time = 0;  // of the last record of any rank
  std::vector<Standstill> standstills{};
};

// Takes a pass over all events.
JobEnd find_job_end(std::span<const Member> members, const SiteTable& sites);

}  // namespace ranksight::recording
