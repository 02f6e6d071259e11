// The text of html.css, html.js and heat_map.js, which CMake embeds.
#pragma once

#include <string_view>

namespace ranksight {

extern const std::string_view html_style;
extern const std::string_view html_script;
extern const std::string_view heat_map_script;

}  // namespace ranksight
