#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace ranksight {

// Where one byte value occurs in a text, found with the widest vectors that this processor has.
class ByteMarks {
 public:
  // 64 bytes after the end of `text` must be readable.
  void scan(std::string_view text, char byte);

  // The first occurrence at or after `from`, or the text's size. `from` may be the size.
  std::size_t next(std::size_t from) const {
    for (;; from += 56) {
      std::uint64_t window = 0;
      std::memcpy(&window, &bits_[from / 8], sizeof window);
      window >>= from % 8;
      if (window != 0) return from + static_cast<std::size_t>(std::countr_zero(window));
    }
  }

 private:
  static_assert(std::endian::native == std::endian::little);

  std::vector<std::uint8_t> bits_;  // one per byte of text, and a set one for its end
};

}  // namespace ranksight
