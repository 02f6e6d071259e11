#pragma once

#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/file.hpp"

namespace ranksight::mpe {

// Where a block of a SLOG-2 file lies.
struct Pointer {
  static constexpr std::size_t stored_size = 12;
  static Pointer at(const char* bytes) { return {load_big<std::uint64_t>(bytes), load_big<std::uint32_t>(bytes + 8)}; }

  bool operator==(const Pointer&) const = default;
  bool is_null() const { return *this == Pointer{}; }
  bool lies_within(std::uint64_t file_size) const { return offset <= file_size && size <= file_size - offset; }

  std::uint64_t offset = 0;
  std::uint32_t size = 0;
};

// Reads a block of any size through a small buffer. Throws Malformed rather than read past the block or the file.
// Bytes stay valid until the next call.
class BlockReader {
 public:
  explicit BlockReader(const File& file) : file_(file), file_size_(file.size()) {}

  void open(Pointer block);
  void expect_end() const;

  // In the file.
  std::uint64_t position() const { return read_until_ - static_cast<std::uint64_t>(end_ - next_); }

  const char* peek(std::size_t size) {
    if (size > static_cast<std::size_t>(end_ - next_)) [[unlikely]] {
      refill(size);
    }
    return next_;
  }

  const char* take(std::size_t size) {
    const char* const bytes = peek(size);
    next_ += size;
    return bytes;
  }

  template <class Number>
  Number number() {
    return load_big<Number>(take(sizeof(Number)));
  }

  // A list with a 16-bit count.
  std::string_view short_list(std::size_t item_size) {
    const std::size_t size = number<std::uint16_t>() * item_size;
    return {take(size), size};
  }

  std::string text() { return std::string(short_list(1)); }

 private:
  void refill(std::size_t size);

  const File& file_;
  std::uint64_t file_size_;
  Pointer block_;
  std::vector<char> buffer_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::uint64_t read_from_ = 0;  // what the buffer holds of the file
  std::uint64_t read_until_ = 0;
};

}  // namespace ranksight::mpe
