#include "apps/compat/crunch_mpigraph/bitmap.hpp"

#include <algorithm>

#include "base/bytes.hpp"

namespace ranksight::crunch_mpigraph {
namespace {

constexpr std::size_t least_pixels = 100;

std::string bitmap_header(std::size_t pixels, std::size_t row_bytes) {
  constexpr std::size_t header_bytes = 54;
  constexpr std::size_t info_bytes = 40;
  constexpr std::size_t one_plane_of_24_bits = 1U | 24U << 16U;
  std::string bytes = "BM";
  ByteWriter out(bytes);
  for (const std::size_t field : std::initializer_list<std::size_t>{header_bytes + pixels * row_bytes, 0, header_bytes,
                                                                    info_bytes, pixels, pixels, one_plane_of_24_bits}) {
    out.little(static_cast<std::uint32_t>(field));
  }
  bytes.resize(header_bytes);
  return bytes;
}

}  // namespace

void write_bitmap(const BandwidthTable& table, double white, bool by_distance, Output& output) {
  const std::size_t size = table.rows.size();
  std::size_t factor = 1;
  while (factor * size < least_pixels) factor *= 2;
  std::string line((3 * factor * size + 3) / 4 * 4, '\0');
  output.write(bitmap_header(factor * size, line.size()));
  for (std::size_t row = size; row-- > 0;) {
    char* pixel = line.data();
    for (std::size_t shown = 0, column = by_distance ? row : 0; shown < size; ++shown) {
      const double value = table.at(row, column);
      const double grey = value > 0 ? std::min(value / white * 255, 255.0) : 0;
      const auto byte = static_cast<char>(column == row ? 255 : static_cast<int>(grey));
      for (std::size_t copy = 0; copy < factor; ++copy, pixel += 3) pixel[0] = pixel[1] = pixel[2] = byte;
      column = column + 1 == size ? 0 : column + 1;
    }
    for (std::size_t copy = 0; copy < factor; ++copy) output.write(line);
  }
}

}  // namespace ranksight::crunch_mpigraph
