#pragma once

#include <string>
#include <string_view>

#include "read/chrome/event_parser.hpp"

namespace ranksight::chrome {

// The event with its strings as a writer that forgot to escape them must have meant them. Nothing else is changed, so
// the result may still be no JSON.
std::string with_strings_escaped(std::string_view event, EventParser& parser);

}  // namespace ranksight::chrome
