#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ranksight::mpe {

// 0xRRGGBB of a common X11 name such as "SeaGreen" or "light blue". A numbered shade gets its plain colour.
std::optional<std::uint32_t> x11_colour(std::string_view name);

}  // namespace ranksight::mpe
