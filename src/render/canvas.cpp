#include "render/canvas.hpp"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>

#include "base/error.hpp"
#include "render/font.hpp"

namespace ranksight {

Canvas::Canvas(int width, int height, Rgb background)
    : width_(width), height_(height), pixels_(static_cast<std::size_t>(width) * static_cast<std::size_t>(height)) {
  fill(0, 0, width, height, background);
}

void Canvas::fill(int x, int y, int width, int height, Rgb colour) {
  const std::array pixel = {static_cast<std::uint8_t>(colour >> 16U), static_cast<std::uint8_t>(colour >> 8U),
                            static_cast<std::uint8_t>(colour)};
  for (int row = std::max(y, 0); row < std::min(y + height, height_); ++row) {
    const auto line = pixels_.begin() + std::ptrdiff_t{row} * width_;
    std::fill(line + std::clamp(x, 0, width_), line + std::clamp(x + width, 0, width_), pixel);
  }
}

void Canvas::text(int x, int y, std::string_view text, int scale, Rgb colour) {
  for (const char character : text) {
    for (int row = 0; row < glyph_height; ++row) {
      for (int column = 0; column < glyph_width; ++column) {
        if (glyph_has_pixel(character, column, row)) fill(x + column * scale, y + row * scale, scale, scale, colour);
      }
    }
    x += glyph_width * scale;
  }
}

std::string Canvas::png() const {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(width_);
  image.height = static_cast<png_uint_32>(height_);
  image.format = PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = 4 * pixels_.size() + 4096;
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    throw Error(fmt::format("the picture cannot be made: {}. Lower --width or --height.",
                            static_cast<const char*>(image.message)));
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace ranksight
