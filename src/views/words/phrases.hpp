// Parts of sentences.
#pragma once

#include <span>
#include <string>
#include "model/ids.hpp"

namespace ranksight {

// Between backticks, and shortened if it is long.
std::string quoted_name(std::string_view name);

// "rank 3" or "ranks 0-2,7", shortened if there are many. They rise.
std::string some_ranks(std::span<const Rank> ranks);

// "5,120 MiB/s", or "0.512 MiB/s".
std::string bandwidth_text(double mebibytes_per_second);

}  // namespace ranksight
