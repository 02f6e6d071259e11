#pragma once

#include <optional>
#include <string_view>

#include "model/ids.hpp"

namespace ranksight::chrome {

// The number after the last "rank" that has one, as in "worker_rank3" or "Rank-3.pt.trace.json".
std::optional<Rank> rank_in_name(std::string_view path);
std::optional<Rank> rank_in_text(std::string_view text);

}  // namespace ranksight::chrome
