#pragma once

#include <string>
#include <string_view>

namespace ranksight::gasnet {

// What tells apart the array copies of one line: the description in short, then "|NOTE: " and the note if it has one.
std::string copy_detail(std::string_view description, std::string_view note);

}  // namespace ranksight::gasnet
