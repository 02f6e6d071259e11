#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

struct archive;  // NOLINT(readability-identifier-naming): libarchive's

namespace ranksight {

// Owns one of libarchive's readers, and feeds it.
class ArchiveReader {
 public:
  // Fills its argument, unless the bytes end first.
  using Pull = std::function<std::size_t(std::span<char>)>;

  ArchiveReader();
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;

  archive* get() const { return reader_.get(); }

  // Once the reader has been told what to support. False if it fails.
  bool open(Pull pull);

  // Bytes that `pull` has given so far.
  std::uint64_t pulled() const { return pulled_; }

  // Why the last call failed. If that was because `pull` threw, this throws the same.
  std::string failure() const;

 private:
  std::ptrdiff_t next_block(const void** block) noexcept;

  Pull pull_;
  std::vector<char> buffer_;
  std::uint64_t pulled_ = 0;
  std::exception_ptr thrown_;
  std::unique_ptr<archive, int (*)(archive*)> reader_;
};

}  // namespace ranksight
