#include "store/row_block.hpp"

#include <zstd.h>

#include <new>

namespace ranksight {

std::string compressed(std::string_view bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

std::string decompressed(std::string_view bytes) {
  constexpr std::uint64_t largest = std::uint64_t{1} << 30U;
  const std::uint64_t size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  std::string plain(size <= largest ? size : 0, '\0');
  if (size > largest || ZSTD_decompress(plain.data(), plain.size(), bytes.data(), bytes.size()) != size) {
    throw Malformed("a block cannot be decompressed");
  }
  return plain;
}

}  // namespace ranksight
