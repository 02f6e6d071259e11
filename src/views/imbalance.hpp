#pragma once

#include "analysis/imbalance.hpp"
#include "render/answer.hpp"

namespace ranksight {

// Which ranks work most and least, and in which functions. Nothing for a single rank.
void print_imbalance(const Profile& profile, const Trace& trace, std::size_t most, Page& page);

Table imbalance_table(const std::vector<ProfileRow>& uneven, const Trace& trace, std::size_t most);

}  // namespace ranksight
