#pragma once

#include <vector>

#include "analysis/profile.hpp"

namespace ranksight {

// How much longer than the mean its slowest rank spends in a function itself.
inline Int128 excess_of(const ProfileRow& row) { return row.exclusive.max - row.exclusive.mean; }

// The functions of a flat profile whose work is spread unevenly enough to matter, by falling excess. Communication is
// left out: uneven time there is the effect of an imbalance elsewhere.
std::vector<ProfileRow> imbalanced_functions(const Profile& profile, const Trace& trace);

}  // namespace ranksight
