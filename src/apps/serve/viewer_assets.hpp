// The text of web/dist, which CMake embeds.
#pragma once

#include <string_view>

namespace ranksight {

extern const std::string_view viewer_script;
extern const std::string_view viewer_style;

}  // namespace ranksight
