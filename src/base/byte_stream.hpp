#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/file.hpp"

namespace ranksight {

class ArchiveReader;
class GzipReader;

// Throws Error if `packed` bytes of the file `name` have given more than docs/formats.md allows.
void check_unpacked_size(std::uint64_t unpacked, std::uint64_t packed, const std::string& name);

// The bytes of a file or pipe from start to end, decoded if they are in gzip, zstd, xz or bzip2.
class ByteStream {
 public:
  explicit ByteStream(const File& file);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  ~ByteStream();

  // Fills `into`, unless the stream ends or breaks first.
  std::size_t read(std::span<char> into);

  // The next bytes, which `read` will give again.
  std::string_view peek(std::size_t size);

  bool is_compressed() const { return is_compressed_; }
  bool is_gzip() const { return !decoder_; }

  // Bytes of the file itself used so far; 0 for a pipe.
  std::uint64_t stored_position() const;

  // Why the stream ended early; empty if it did not.
  const std::string& damage() const { return damage_; }

 private:
  void open_decoder();
  std::size_t read_past_gzip(std::span<char> into);
  std::size_t read_by_decoder(std::span<char> into);
  bool decode_block();

  // All bytes pass it, since libarchive would not check gzip's checksum.
  std::unique_ptr<GzipReader> stream_;

  std::unique_ptr<ArchiveReader> decoder_;  // of the others, and of plain bytes
  std::string_view block_;
  std::uint64_t decoded_ = 0;
  bool has_ended_ = false;

  bool is_compressed_ = true;
  std::string label_;
  std::string peeked_;
  std::string damage_;
};

}  // namespace ranksight
