// The text of page.css and page.js, which CMake embeds.
#pragma once

#include <string_view>

namespace ranksight {

extern const std::string_view page_style;
extern const std::string_view page_script;

}  // namespace ranksight
