// Numbers and texts in binary data.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/integers.hpp"

namespace ranksight {

static_assert(std::endian::native == std::endian::little);

// Binary data contradicts itself. Whoever knows the file turns this into a warning or an Error.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// These two check no bounds.
template <class Number>
Number load_little(const char* at) {
  Number number;
  std::memcpy(&number, at, sizeof number);
  return number;
}

template <class Number>
Number load_big(const char* at) {
  if constexpr (sizeof(Number) == 8) return std::bit_cast<Number>(__builtin_bswap64(load_little<std::uint64_t>(at)));
  if constexpr (sizeof(Number) == 4) return std::bit_cast<Number>(__builtin_bswap32(load_little<std::uint32_t>(at)));
  if constexpr (sizeof(Number) == 2) return std::bit_cast<Number>(__builtin_bswap16(load_little<std::uint16_t>(at)));
  if constexpr (sizeof(Number) == 1) return load_little<Number>(at);
}

// Throws Malformed unless the part lies within `bytes`.
inline std::string_view checked_part(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw Malformed("an offset or size points past the end");
  return {bytes.data() + offset, size};
}

// Takes values off the front of some bytes. Throws Malformed rather than read past their end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }

  std::string_view bytes(std::uint64_t size) {
    const std::string_view taken = checked_part(rest_, 0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class Number>
  Number little() {
    return load_little<Number>(bytes(sizeof(Number)).data());
  }

  template <class Number>
  Number big() {
    return load_big<Number>(bytes(sizeof(Number)).data());
  }

  // What ByteWriter's functions of the same names wrote.
  std::uint64_t varint() {
    if (!rest_.empty() && static_cast<std::uint8_t>(rest_.front()) < 0x80) return little<std::uint8_t>();
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = little<std::uint8_t>();
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return number;
    }
    throw Malformed("a number is too long");
  }
  std::int64_t signed_varint() {
    const std::uint64_t folded = varint();
    return static_cast<std::int64_t>((folded >> 1U) ^ (0 - (folded & 1U)));
  }
  std::string_view text() { return bytes(varint()); }

  // A varint below `limit`, as an id, a count or a member of an enumeration.
  template <class Value>
  Value below(std::uint64_t limit) {
    const std::uint64_t number = varint();
    if (number >= limit) throw Malformed("a number is out of range");
    return static_cast<Value>(number);
  }

 private:
  std::string_view rest_;
};

// Appends values to a string.
class ByteWriter {
 public:
  explicit ByteWriter(std::string& bytes) : bytes_(bytes) {}

  template <class Number>
  void little(Number number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  // Seven bits a byte, the lowest first; the top bit says that more follow.
  void varint(std::uint64_t number) {
    for (; number >= 0x80; number >>= 7U) bytes_ += static_cast<char>(number | 0x80U);
    bytes_ += static_cast<char>(number);
  }

  // The same as one by one, and faster.
  template <class... Numbers>
  void varints(Numbers... numbers) {
    std::array<char, 10 * sizeof...(numbers)> room;
    char* end = room.data();
    const auto put = [&](std::uint64_t number) {
      for (; number >= 0x80; number >>= 7U) *end++ = static_cast<char>(number | 0x80U);
      *end++ = static_cast<char>(number);
    };
    (put(numbers), ...);
    bytes_.append(room.data(), static_cast<std::size_t>(end - room.data()));
  }

  // 0, -1, 1, -2 become 0, 1, 2, 3.
  static std::uint64_t folded(std::int64_t number) {
    return static_cast<std::uint64_t>(number) << 1U ^ (number < 0 ? ~std::uint64_t{0} : 0);
  }
  void signed_varint(std::int64_t number) { varint(folded(number)); }

  void text(std::string_view text) {
    varint(text.size());
    bytes_ += text;
  }

 private:
  std::string& bytes_;
};

}  // namespace ranksight
