#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/byte_stream.hpp"
#include "base/diagnostics.hpp"
#include "base/file.hpp"
#include "base/workspace.hpp"

namespace ranksight {

// What a compressor adds to a file's name.
constexpr std::array<std::string_view, 4> compression_suffixes = {".gz", ".zst", ".xz", ".bz2"};

// "run.prv" of "run.prv.gz".
std::string_view without_compression_suffix(std::string_view path);

// One file of a job. It holds no descriptor, except of a pipe, so a job may have any number.
class Input {
 public:
  static constexpr std::size_t head_size = std::size_t{64} * 1024;

  // "-" is standard input.
  explicit Input(std::string path);

  const std::string& path() const { return path_; }

  // For another way to the same file.
  void set_path(std::string path) { path_ = std::move(path); }

  // For messages.
  std::string name() const { return path_ == "-" ? "standard input" : path_; }

  // The first bytes, decoded. Empty after `forget_head`.
  std::string_view head() const { return head_; }
  void forget_head() { head_ = std::string(); }
  std::uint64_t head_hash() const { return head_hash_; }

  // Why the head could not be decoded to its end; empty if it could.
  const std::string& head_damage() const { return head_damage_; }

  // On disk; 0 for a pipe.
  std::uint64_t stored_size() const { return stored_size_; }

  bool is_pipe() const { return pipe_ != nullptr; }

  // Neither a pipe nor compressed, so it can be read at any position.
  bool is_plain() const { return plain_; }

  // A pipe can be streamed only once.
  std::shared_ptr<ByteStream> stream() const;

  // The bytes at any position: the file itself if it is plain, else a decoded copy in the cache folder.
  File seekable(const Workspace& workspace, Diagnostics& diagnostics) const;

  // Writes the decoded bytes.
  void copy_to(const File& copy, Diagnostics& diagnostics) const;

  // Tells the user if `stream` ended early.
  void report_damage(const ByteStream& stream, Diagnostics& diagnostics) const;

 private:
  std::string path_;
  std::string head_;
  std::string head_damage_;
  std::uint64_t head_hash_ = 0;
  std::uint64_t stored_size_ = 0;
  bool plain_ = false;
  std::shared_ptr<ByteStream> pipe_;
};

}  // namespace ranksight
