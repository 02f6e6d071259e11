// Text handled eight bytes at a time. Each function may read up to 32 bytes past the end of its text.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/integers.hpp"

namespace ranksight::gasnet {

constexpr std::uint64_t in_each_byte(std::uint8_t value) { return 0x0101010101010101U * value; }

// The first byte is the lowest.
inline std::uint64_t word_at(const char* text) {
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

// Zero in each byte that is a digit, at least up to the first that is none.
constexpr std::uint64_t non_digits(std::uint64_t word) {
  word ^= in_each_byte('0');
  return ((word + in_each_byte(6)) | word) & in_each_byte(0xF0);
}

// Of eight digits, of which the first may be blanks or zero bytes.
constexpr std::uint64_t value_of_digits(std::uint64_t word) {
  word &= in_each_byte(0x0F);
  word = (word * (10 * 256 + 1)) >> 8U & 0x00FF00FF00FF00FFU;
  word = (word * (100 * 65536 + 1)) >> 16U & 0x0000FFFF0000FFFFU;
  return (word * (10000 * (std::uint64_t{1} << 32U) + 1)) >> 32U;
}

// The same of four.
constexpr std::uint32_t value_of_few_digits(std::uint32_t word) {
  word = ((word & 0x0F0F0F0FU) * (10 * 256 + 1)) >> 8U & 0x00FF00FFU;
  return (word * (100 * 65536 + 1)) >> 16U;
}

// A text without newlines of up to 32 bytes, which is compared and hashed without a branch.
class ShortText {
 public:
  static constexpr std::size_t longest = 32;

  ShortText() = default;
  explicit ShortText(std::string_view text) {
    const char* const mask = &masks[longest - text.size()];
    const auto word = [&](std::size_t at) { return (word_at(text.data() + at) ^ newlines) & word_at(mask + at); };
    words_ = {word(0), word(8), word(16), word(24)};
  }

  bool operator==(const ShortText& other) const {
    const auto differ = [&](std::size_t at) { return words_[at] ^ other.words_[at]; };
    return (differ(0) | differ(1) | differ(2) | differ(3)) == 0;
  }

  std::uint64_t hash() const {
    return mix_bits(mix_bits(words_[0] + std::rotl(words_[2], 29)) + words_[1] + std::rotl(words_[3], 29));
  }

 private:
  static constexpr std::uint64_t newlines = in_each_byte('\n');  // so that no byte of the text is stored as 0
  static constexpr std::array<char, 2 * longest> masks = [] {
    std::array<char, 2 * longest> bytes{};
    std::fill_n(bytes.begin(), longest, '\xFF');
    return bytes;
  }();

  std::array<std::uint64_t, 4> words_{};
};

}  // namespace ranksight::gasnet
