#pragma once

#include <string>
#include <string_view>

namespace ranksight {

// In quotes. Safe inside an HTML script element too.
std::string json_string(std::string_view text);

}  // namespace ranksight
