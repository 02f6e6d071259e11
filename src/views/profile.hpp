#pragma once

#include "analysis/profile.hpp"
#include "render/answer.hpp"

namespace ranksight {

Answer profile_answer(const Profile& profile, const Trace& trace, const Top& top);

void describe_spread(Fields& fields, std::string_view name, const Spread& spread);

Table profile_table(const Profile& profile, const Trace& trace, std::size_t most);

// The functions with the most exclusive time, and their spread over ranks.
void print_top_functions(const Profile& profile, const Trace& trace, std::size_t most, Page& page);

}  // namespace ranksight
