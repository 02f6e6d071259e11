#include "store/tiles.hpp"

namespace ranksight {
namespace {

// Runs are slower to read than plain values, and must pay for it.
constexpr std::size_t most_runs_per_byte = 12;

template <class Stored>
void append_plain(std::span<const std::uint32_t, tile_cells> values, std::string& bytes) {
  std::array<Stored, tile_cells> stored{};
  for (std::size_t cell = 0; cell < tile_cells; ++cell) stored[cell] = static_cast<Stored>(values[cell]);
  ByteWriter out(bytes);
  out.little(std::uint8_t{sizeof(Stored)});
  out.little(stored);
}

void append_runs(std::span<const std::uint32_t> values, std::string& bytes) {
  ByteWriter out(bytes);
  out.little(tile_detail::runs);
  while (!values.empty()) {
    const auto end = std::ranges::find_if(values, [&](std::uint32_t value) { return value != values.front(); });
    out.varint(values.front());
    out.varint(static_cast<std::uint64_t>(end - values.begin() - 1));
    values = {end, values.end()};
  }
}

}  // namespace

void encode_tile(std::span<const std::uint32_t, tile_cells> values, std::string& bytes) {
  std::uint32_t any_bits = values.front();
  std::size_t runs = 1;
  for (std::size_t cell = 1; cell < tile_cells; ++cell) {
    any_bits |= values[cell];
    runs += values[cell] != values[cell - 1] ? 1U : 0U;
  }
  const std::size_t width = std::bit_ceil((static_cast<std::size_t>(std::bit_width(any_bits)) + 7) / 8);
  if (runs <= most_runs_per_byte * width) {
    append_runs(values, bytes);
  } else if (width == 1) {
    append_plain<std::uint8_t>(values, bytes);
  } else if (width == 2) {
    append_plain<std::uint16_t>(values, bytes);
  } else {
    append_plain<std::uint32_t>(values, bytes);
  }
}

}  // namespace ranksight
