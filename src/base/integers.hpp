#pragma once

#include <cstdint>
#include <type_traits>

namespace ranksight {

// Sums of nanoseconds or bytes over many lanes outgrow 64 bits.
__extension__ using Int128 = __int128;

// The number behind a typed id.
template <class Id>
  requires std::is_enum_v<Id>
constexpr std::underlying_type_t<Id> raw(Id id) {
  return static_cast<std::underlying_type_t<Id>>(id);
}

// To the nearest, halves upward. Needs total >= 0 and count > 0.
constexpr Int128 rounded_mean(Int128 total, Int128 count) { return (2 * total + count) / (2 * count); }

// part / whole, or 0 where there is no whole.
constexpr double share(Int128 part, Int128 whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

// Spreads every bit of a key over the low bits, which index a hash table.
constexpr std::uint64_t mix_bits(std::uint64_t key) {
  __extension__ const auto product = static_cast<unsigned __int128>(key) * 0x9E3779B97F4A7C15U;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

constexpr std::uint64_t pack(std::uint32_t high, std::uint32_t low) { return std::uint64_t{high} << 32U | low; }

}  // namespace ranksight
