#include "read/otf2/archive/survey.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string_view>

#include "base/file.hpp"

namespace ranksight::otf2 {
namespace {

// A chunk is a header, then records, each of which is a type, a length and that many bytes. These types are special.
constexpr std::uint8_t end_of_chunk = 0;
constexpr std::uint8_t end_of_file = 2;
constexpr std::uint8_t chunk_header = 3;  // then the byte order, and the numbers of the first and the last event
constexpr std::uint8_t timestamp = 5;     // among events: eight bytes without a length
constexpr std::uint8_t attributes = 6;    // among events: a part of the next one

constexpr std::uint8_t request_cancelled = 21;  // among events

constexpr std::size_t header_size = 18;
constexpr std::uint8_t little_endian = 0x42;
constexpr std::uint8_t long_length = 0xFF;  // the real one follows in eight bytes

// These events are one packed integer, whose size stands in for the length. There, 0xFF is a value by itself.
constexpr bool is_bare_integer(std::uint8_t type) {
  return type == 12 || type == 13 || type == 16 || type == 17 || type == 20 || type == request_cancelled ||
         type == 24 || (type >= 28 && type <= 30);
}

class ChunkWalk {
 public:
  ChunkWalk(std::string_view bytes, FileKind kind) : bytes_(bytes), has_events_(kind == FileKind::events) {}

  // Empty if the chunk is sound and another follows.
  std::optional<FileState> walk(bool is_full_size) {
    if (bytes_.size() < header_size) return FileState::cut;
    if (byte(0) != chunk_header) return FileState::damaged;
    const std::size_t end = skip_records();
    if (end == bytes_.size() && !is_full_size && in_order_) return FileState::cut;
    if (end == bytes_.size() || (has_events_ && records_ != word(10) - word(2) + 1)) return give_up();
    if (byte(end) == end_of_file) return has_events_ || end + 2 >= bytes_.size() ? FileState::whole : give_up();
    if (bytes_.find_first_not_of('\0', end) != std::string_view::npos) return give_up();
    return is_full_size ? std::nullopt : std::optional(FileState::cut);
  }

  std::uint64_t records() const { return records_; }
  bool may_cancel() const { return may_cancel_; }

 private:
  std::uint8_t byte(std::size_t at) const { return static_cast<std::uint8_t>(bytes_[at]); }

  std::uint64_t word(std::size_t at) const {
    std::uint64_t value = 0;
    std::copy_n(&bytes_[at], sizeof value, reinterpret_cast<char*>(&value));
    return byte(1) == little_endian ? value : __builtin_bswap64(value);
  }

  // Where the mark that ends the records is; the chunk's size if they run out before one.
  std::size_t skip_records() {
    std::size_t at = header_size;
    while (at < bytes_.size() && byte(at) != end_of_chunk && byte(at) != end_of_file) {
      const std::uint8_t type = byte(at);
      const bool is_time = has_events_ && type == timestamp;
      const std::size_t size = is_time ? 9 : record_size(at);
      if (size > bytes_.size() - at) return bytes_.size();
      if (is_time) {
        pass_time(word(at + 1));
      } else if (!has_events_ || type != attributes) {
        ++records_;
        may_cancel_ |= type == request_cancelled;
      }
      at += size;
    }
    return at;
  }

  // More than what is left of the chunk if the record does not fit.
  std::size_t record_size(std::size_t at) const {
    const std::size_t left = bytes_.size() - at;
    if (left < 2) return 2;
    if (byte(at + 1) != long_length) return std::size_t{2} + byte(at + 1);
    if (has_events_ && is_bare_integer(byte(at))) return 2;
    return left < 10 ? 10 : 10 + std::min<std::size_t>(word(at + 2), left);
  }

  void pass_time(std::uint64_t time) {
    in_order_ = in_order_ && time >= time_;
    if (in_order_) confirmed_ = records_;
    time_ = time;
  }

  // Damage shows only some way after its start, so events count only if a plausible time follows them.
  FileState give_up() {
    if (has_events_) records_ = confirmed_;
    return FileState::damaged;
  }

  std::string_view bytes_;
  bool has_events_;
  bool in_order_ = true;
  bool may_cancel_ = false;
  std::uint64_t time_ = 0;
  std::uint64_t records_ = 0;
  std::uint64_t confirmed_ = 0;
};

}  // namespace

bool is_broken_anchor(const std::string& path) {
  constexpr std::size_t version_at = 7;
  constexpr std::size_t texts_at = 46;  // the machine, the creator and the description; then the count of properties
  const MappedFile file(File::open(path));
  const std::string_view bytes = file.bytes();
  std::size_t at = texts_at;
  for (int text = 0; text < 3; ++text) {
    at = bytes.find('\0', at);
    if (at++ == std::string_view::npos) return true;
  }
  if (bytes[version_at] == 1) return false;  // it has no properties
  std::uint32_t count = 0;
  if (bytes.copy(reinterpret_cast<char*>(&count), sizeof count, at) < sizeof count) return true;
  return (bytes[1] == little_endian ? count : __builtin_bswap32(count)) > (bytes.size() - at) / 2;
}

Survey survey_file(const std::string& path, FileKind kind, std::uint64_t chunk_size, std::vector<char>& buffer) {
  if (std::error_code failure; !std::filesystem::exists(path, failure) && !failure) return {FileState::missing};
  const File file = File::open(path);
  const std::size_t wanted = std::min(chunk_size, file.size());
  if (buffer.size() < wanted) buffer.resize(wanted);
  std::uint64_t records = 0;
  bool may_cancel = false;
  for (std::uint64_t offset = 0;; offset += chunk_size) {
    const std::size_t size = file.read_at(offset, {buffer.data(), wanted});
    ChunkWalk chunk({buffer.data(), size}, kind);
    const std::optional<FileState> state = chunk.walk(size == chunk_size);
    records += chunk.records();
    may_cancel = may_cancel || chunk.may_cancel();
    if (state) return {*state, records, may_cancel};
  }
}

}  // namespace ranksight::otf2
