#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/pending_file.hpp"

namespace ranksight {

// Where a result goes. A write that fails is an Error, and leaves an older file of that name as it was.
class Output {
 public:
  // Standard output if `path` is empty or "-".
  explicit Output(const std::string& path);

  // In memory, until `take`.
  Output() = default;
  std::string take() { return std::move(buffer_); }

  void write(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() >= buffer_size && file()) drain();
  }

  // Once, after the last write. Only then does a file get its name.
  void finish();

  int descriptor() const { return file()->descriptor(); }

 private:
  static constexpr std::size_t buffer_size = std::size_t{64} * 1024;

  const File* file() const { return pending_ ? &pending_->file() : stream_.get(); }
  void drain();

  std::unique_ptr<PendingFile> pending_;
  std::unique_ptr<File> stream_;  // in its place, for standard output, a device or a pipe
  std::string buffer_;
};

// Replaces a file.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace ranksight
