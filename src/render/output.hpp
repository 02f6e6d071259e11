#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace ranksight {

// Where a result goes. A write that fails is an Error.
class Output {
 public:
  // Standard output if `path` is empty or "-".
  explicit Output(const std::string& path);

  // In memory, until `take`.
  Output() = default;
  std::string take() { return std::move(buffer_); }

  void write(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() >= buffer_size && file_) flush();
  }

  // Must follow the last write.
  void flush();

  int descriptor() const { return fileno(file_.get()); }

 private:
  static constexpr std::size_t buffer_size = std::size_t{64} * 1024;

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, nullptr};
  std::string buffer_;
};

// Replaces a file.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace ranksight
