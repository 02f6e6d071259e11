// A send's record comes before the one that cancels it, so those are looked for in a pass of their own.
#pragma once

#include <set>

#include "read/otf2/archive/library.hpp"

namespace ranksight::otf2 {

// Their numbers among the location's non-blocking sends, from 0.
std::set<std::uint64_t> cancelled_sends(Reader& reader, OTF2_LocationRef location, const Survey& found);

}  // namespace ranksight::otf2
