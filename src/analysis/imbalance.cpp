#include "analysis/imbalance.hpp"

#include <algorithm>
#include <functional>

namespace ranksight {

std::vector<ProfileRow> imbalanced_functions(const Profile& profile, const Trace& trace) {
  constexpr double least_share_of_a_rank = 0.005;
  std::vector<ProfileRow> uneven;
  for (const ProfileRow& row : profile.rows) {
    if (const Role& role = row.function_in(trace).role;
        is_cooperation(role.category) || role.lacks_core || role.is_label)
      continue;
    if (share(excess_of(row) * std::ssize(profile.loads), profile.busy) >= least_share_of_a_rank) uneven.push_back(row);
  }
  std::ranges::stable_sort(uneven, std::greater(), excess_of);
  return uneven;
}

}  // namespace ranksight
