#pragma once

#include <string_view>

namespace ranksight::gasnet_trace {

// The exit status. `default_prefix` names the program unless TOOL_PREFIX does.
int run(int argc, char** argv, std::string_view default_prefix);

}  // namespace ranksight::gasnet_trace
