// A font of five by eight pixels, so that pictures need none from the machine.
#pragma once

#include <cstddef>

namespace ranksight {

constexpr int glyph_width = 6;  // with the gap after it
constexpr int glyph_height = 8;

// A character outside printable ASCII is drawn as a question mark.
bool glyph_has_pixel(char character, int x, int y);

}  // namespace ranksight
