#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/file.hpp"

struct inflate_state;  // NOLINT(readability-identifier-naming): ISA-L's

namespace ranksight {

// Reads on from the position of a file or pipe, and inflates it if it is in gzip. Such a file may have several parts,
// and whatever follows the last is passed over. ISA-L is far quicker than zlib.
class GzipReader {
 public:
  explicit GzipReader(const File& file);
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader();

  // Fills `into`, unless the stream ends or breaks first.
  std::size_t read(std::span<char> into);

  bool is_gzip() const { return state_ != nullptr; }

  // Bytes of the file itself used so far; 0 for a pipe.
  std::uint64_t position() const;

  // Why the stream has ended early; empty if it has not.
  std::string_view damage() const { return damage_; }

 private:
  std::size_t read_plain(std::span<char> into) const;
  void fill(std::size_t size);
  bool begin_part();
  std::size_t inflate(std::span<char> into);

  File file_;
  std::vector<char> buffer_;
  std::span<char> unused_;  // of the buffer
  std::unique_ptr<inflate_state> state_;
  bool has_ended_ = false;
  std::string_view damage_;
};

}  // namespace ranksight
