#pragma once

#include <string>
#include <string_view>

namespace ranksight {

enum class Wrapping { zlib, gzip };

// Quickly rather than tightly. For less than 4 GiB.
std::string deflated(std::string_view bytes, Wrapping wrapping);

}  // namespace ranksight
