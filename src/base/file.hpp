#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace ranksight {

// An open file, read and written by position, so that threads can share it. Every failure is an Error that names it.
class File {
 public:
  static File open(const std::string& path);

  // A file in `folder` that has no name, so it vanishes with the process. `label` stands for it in messages.
  static File unnamed(const std::string& folder, std::string label);

  File(int descriptor, std::string label) : descriptor_(descriptor), label_(std::move(label)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  int descriptor() const { return descriptor_; }
  const std::string& label() const { return label_; }
  std::uint64_t size() const;

  // How many bytes were read: fewer than asked for only at the end of the file.
  std::size_t read_at(std::uint64_t offset, std::span<char> into) const;
  void write_at(std::uint64_t offset, std::string_view bytes) const;

  // On a network file system: sends what this host has written, and forgets what it has read.
  void synchronise() const;

 private:
  int descriptor_;
  std::string label_;
};

class FileWatch;

// A whole file, mapped read-only, and watched for changes (file_watch.hpp).
class MappedFile {
 public:
  enum class Writer { nobody, this_program };

  explicit MappedFile(const File& file, Writer writer = Writer::nobody);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(address_), size_}; }

  // Takes these bytes out of the process's memory until they are used again.
  void release(std::uint64_t offset, std::uint64_t size) const;
  // The same for all mapped files, a slice at a time from where the last call stopped, until there is `enough` room.
  static void release_until(const std::function<bool()>& enough);
  // The same for a signal handler: it waits for no other thread.
  static void release_unless_busy(const std::function<bool()>& enough);

 private:
  void* address_ = nullptr;
  std::size_t size_;
  std::unique_ptr<FileWatch> watch_;
};

// The system's words for errno.
std::string last_system_error();

}  // namespace ranksight
