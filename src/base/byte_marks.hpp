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

  // The same, without a branch to mispredict where occurrences are up to 112 bytes apart.
  std::size_t next_far(std::size_t from) const {
    std::uint64_t near = 0;
    std::uint64_t far = 0;
    std::memcpy(&near, &bits_[from / 8], sizeof near);
    std::memcpy(&far, &bits_[from / 8 + 7], sizeof far);
    near >>= from % 8;
    far >>= from % 8;
    const std::uint64_t use_far = near == 0 ? ~std::uint64_t{0} : 0;
    const std::uint64_t window = near | (far & use_far);
    if (window == 0) return next(from + 112);
    return from + (use_far & 56U) + static_cast<std::size_t>(std::countr_zero(window));
  }

 private:
  static_assert(std::endian::native == std::endian::little);

  std::vector<std::uint8_t> bits_;  // one per byte of text, and a set one for its end
};

}  // namespace ranksight
