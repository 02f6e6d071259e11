// A tile is 256 cells of one row, each 2^level nanoseconds wide and holding the value that wins it.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "base/bytes.hpp"

namespace ranksight {

constexpr unsigned tile_bits = 8;
constexpr std::size_t tile_cells = std::size_t{1} << tile_bits;
constexpr unsigned top_level = 62 - tile_bits;  // whose first tile covers any run

// Unique over all levels, and rising with time within one. Tile 0 starts at time 0.
constexpr std::uint64_t tile_key(unsigned level, std::uint64_t tile) {
  return (std::uint64_t{1} << (top_level - level)) + tile;
}
constexpr bool is_tile(unsigned level, std::int64_t tile) {
  return level <= top_level && tile >= 0 && tile < std::int64_t{1} << (top_level - level);
}

// Appends a byte for the form, then the values in 1, 2 or 4 bytes each or, where that is much shorter, as runs.
void encode_tile(std::span<const std::uint32_t, tile_cells> values, std::string& bytes);

namespace tile_detail {

constexpr std::uint8_t runs = 0;

// A fixed length lets the compiler use vectors.
template <class Stored, class Value>
Stored widen(std::string_view bytes, std::span<Value, tile_cells> values) {
  if (bytes.size() != tile_cells * sizeof(Stored)) throw Malformed("a tile has the wrong size");
  std::array<Stored, tile_cells> stored;  // NOLINT(*-member-init): filled below
  std::memcpy(stored.data(), bytes.data(), sizeof stored);
  Stored greatest = 0;
  for (std::size_t cell = 0; cell < tile_cells; ++cell) greatest = std::max(greatest, stored[cell]);
  for (std::size_t cell = 0; cell < tile_cells; ++cell) values[cell] = static_cast<Value>(stored[cell]);
  return greatest;
}

}  // namespace tile_detail

// Throws Malformed, also for a value that is not below `value_count`.
template <class Value>
void decode_tile(std::string_view bytes, std::uint32_t value_count, std::span<Value, tile_cells> values) {
  ByteReader in(bytes);
  const auto form = in.little<std::uint8_t>();
  std::uint32_t greatest = 0;
  if (form == tile_detail::runs) {
    for (std::span<Value> rest = values; !rest.empty();) {
      const auto value = in.below<Value>(value_count);
      const std::size_t length = 1 + in.below<std::size_t>(rest.size());
      std::ranges::fill(rest.first(length), value);
      rest = rest.subspan(length);
    }
  } else if (form == 1) {
    greatest = tile_detail::widen<std::uint8_t>(in.rest(), values);
  } else if (form == 2) {
    greatest = tile_detail::widen<std::uint16_t>(in.rest(), values);
  } else {
    greatest = tile_detail::widen<std::uint32_t>(in.rest(), values);
  }
  if (greatest >= value_count) throw Malformed("a tile names no function");
}

}  // namespace ranksight
