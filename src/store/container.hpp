// The file under an index: checksummed pages and tagged sections. docs/index.md gives the layout.
#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "team/team.hpp"

namespace ranksight {

// An index is cut short, corrupt, or from a later release.
class BadIndex : public Error {
 public:
  BadIndex(const std::string& message, std::string cache_entry)
      : Error(message), cache_entry_(std::move(cache_entry)) {}

  // Its path, if the index is one of the cache's: that can be removed and made again.
  const std::string& cache_entry() const { return cache_entry_; }

 private:
  std::string cache_entry_;
};

// Some bytes of a container.
struct Stretch {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  // Of a stretch inside this one, whose offset counts from this one's.
  Stretch part(const Stretch& inner) const;

  void write(ByteWriter& out) const {
    out.varint(offset);
    out.varint(size);
  }
  static Stretch read(ByteReader& in) { return {in.varint(), in.varint()}; }
};

bool starts_like_container(std::string_view head);

// Bytes that one process of a team has made for a container. The whole pages among them are already in the file.
struct Patch {
  std::string head;
  std::string page_sums;
  std::string tail;

  static auto members(auto& self) { return std::tie(self.head, self.page_sums, self.tail); }
};

// Writes a patch at a known place. No two processes touch one page, which a network file system would not bear.
class PatchWriter {
 public:
  PatchWriter(const File& file, std::uint64_t offset) : file_(file), offset_(offset) {}

  void append(std::string_view bytes);
  Patch take() { return std::move(patch_); }

 private:
  const File& file_;
  std::uint64_t offset_;  // of the tail
  Patch patch_;
};

// Every process of a team has one, of the same file. What a follower appends is dropped; it writes patches.
class ContainerWriter {
 public:
  explicit ContainerWriter(const File& file, Team& team = Team::alone());

  const File& file() const { return file_; }
  std::uint64_t size() const { return flushed_ + buffer_.size(); }
  Stretch append(std::string_view bytes);
  void append(const Patch& patch);

  // A tag has four letters.
  void add_section(std::string_view tag, std::string_view bytes);

  // Makes the file a whole container, which it is not at any time before.
  void seal();

 private:
  friend class Container;

  void flush_whole_pages();
  void flush_all();

  const File& file_;
  Team& team_;
  std::uint64_t flushed_ = 0;
  std::string buffer_;
  std::string page_sums_;
  std::string directory_;
};

// Opens in constant time, and checks each page the first time that it is used. Any thread may read.
class Container {
 public:
  // Throws BadIndex, as every function here may.
  explicit Container(const File& file, bool is_cache_entry = false);

  // What has been written so far, for the writer to build on.
  explicit Container(ContainerWriter& writer);

  // Eight more bytes can be read after them.
  std::string_view bytes(const Stretch& stretch) const {
    if (stretch.offset > data_.size() || stretch.size > data_.size() - stretch.offset) refuse("an offset is wrong");
    const std::uint64_t end = stretch.offset + stretch.size;
    for (std::uint64_t page = stretch.offset / page_size; page * page_size < end; ++page) {
      if ((checked_[page / 64].load(std::memory_order_relaxed) >> page % 64 & 1U) == 0) check(page);
    }
    return {data_.data() + stretch.offset, stretch.size};
  }

  // Of an array of little-endian numbers.
  template <class Number>
  Number item(const Stretch& array, std::uint64_t index) const {
    if (index >= array.size / sizeof(Number)) refuse("a table is too short");
    return load_little<Number>(bytes({array.offset + index * sizeof(Number), sizeof(Number)}).data());
  }

  // The file, after checking all of it.
  std::string_view checked_whole() const {
    bytes({0, data_.size()});
    return map_.bytes();
  }

  std::optional<std::string_view> section(std::string_view tag) const;
  std::string_view required_section(std::string_view tag) const;

  // Differs between containers that differ in any page.
  std::uint64_t fingerprint() const { return fingerprint_; }

  // Lets the system forget the pages of a stretch that a long pass is done with.
  void release(const Stretch& stretch) const { map_.release(stretch.offset, stretch.size); }

  [[noreturn]] void refuse(std::string_view cause) const;

  // Runs `read`, for which data that contradicts itself is a damaged index.
  template <class Read>
  auto decoding(Read read) const {
    try {
      return read();
    } catch (const Malformed& malformed) {
      refuse(malformed.what());
    }
  }

  static constexpr std::uint64_t page_size = 4096;

 private:
  static const File& flushed(ContainerWriter& writer);
  void read_directory(std::string_view entries);
  void check(std::uint64_t page) const;

  std::string label_;
  std::string cache_entry_;
  MappedFile map_;
  std::string_view data_;
  std::string_view page_sums_;
  std::uint64_t fingerprint_ = 0;
  std::map<std::string, Stretch, std::less<>> sections_;
  mutable std::vector<std::atomic<std::uint64_t>> checked_;  // a bit per page
};

}  // namespace ranksight
