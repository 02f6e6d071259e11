#pragma once

#include <string_view>

namespace ranksight {

// The text of heat_map.js, which CMake embeds.
extern const std::string_view heat_map_script;

}  // namespace ranksight
