#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ranksight {

// A decimal number such as "-1.5" or "2e3", times 10^scale, rounded to the nearest with halves away from zero.
// Exact where a double is not. Empty if `text` is anything else, or the result does not fit.
std::optional<std::int64_t> parse_decimal(std::string_view text, int scale);

}  // namespace ranksight
