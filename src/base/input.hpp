#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/diagnostics.hpp"
#include "base/file.hpp"
#include "base/workspace.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's

namespace ranksight {

// The bytes of a file or pipe from start to end, gunzipped if they are gzipped.
class ByteStream {
 public:
  explicit ByteStream(const File& file);

  // Fills `into`, unless the stream ends or breaks first.
  std::size_t read(std::span<char> into);

  // The next bytes, which `read` will give again.
  std::string_view peek(std::size_t size);

  bool is_compressed() const;

  // Bytes of the file itself used so far; 0 for a pipe.
  std::uint64_t stored_position() const;

  // Why the stream ended early; empty if it did not.
  const std::string& damage() const { return damage_; }

 private:
  std::size_t decode(std::span<char> into);

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
  std::string label_;
  std::string peeked_;
  std::string_view ending_;  // the damage ahead, which zlib 1.3.2 tells of only once
  std::string damage_;
};

// One file of a job. It holds no descriptor, except of a pipe, so a job may have any number.
class Input {
 public:
  static constexpr std::size_t head_size = std::size_t{64} * 1024;

  // "-" is standard input.
  explicit Input(std::string path);

  const std::string& path() const { return path_; }

  // For messages.
  std::string name() const { return path_ == "-" ? "standard input" : path_; }

  // The first bytes, gunzipped. Empty after `forget_head`.
  std::string_view head() const { return head_; }
  void forget_head() { head_ = std::string(); }

  // On disk; 0 for a pipe.
  std::uint64_t stored_size() const { return stored_size_; }

  bool is_pipe() const { return pipe_ != nullptr; }

  // Neither a pipe nor gzipped, so it can be read at any position.
  bool is_plain() const { return plain_; }

  // A pipe can be streamed only once.
  std::shared_ptr<ByteStream> stream() const;

  // The bytes at any position: the file itself if it is plain, else a decoded copy in the cache folder.
  File seekable(const Workspace& workspace, Diagnostics& diagnostics) const;

  // Tells the user if `stream` ended early.
  void report_damage(const ByteStream& stream, Diagnostics& diagnostics) const;

 private:
  std::string path_;
  std::string head_;
  std::uint64_t stored_size_ = 0;
  bool plain_ = false;
  std::shared_ptr<ByteStream> pipe_;
};

}  // namespace ranksight
