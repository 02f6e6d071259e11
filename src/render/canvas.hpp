#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "probe/page/palette.hpp"

namespace ranksight {

// A picture whose origin is its top left corner. What falls outside it is not drawn.
class Canvas {
 public:
  Canvas(int width, int height, Rgb background);

  void fill(int x, int y, int width, int height, Rgb colour);

  // Each pixel of the font is `scale` pixels wide and high.
  void text(int x, int y, std::string_view text, int scale, Rgb colour);

  std::string png() const;

 private:
  int width_;
  int height_;
  std::vector<std::array<std::uint8_t, 3>> pixels_;
};

}  // namespace ranksight
