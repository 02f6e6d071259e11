// The text of html.css and html.js, which CMake embeds.
#pragma once

#include <string_view>

namespace ranksight {

extern const std::string_view html_style;
extern const std::string_view html_script;

}  // namespace ranksight
