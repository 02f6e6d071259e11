#include "base/byte_stream.hpp"

#include <archive.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/archive_reader.hpp"
#include "base/error.hpp"
#include "base/gzip_reader.hpp"
#include "base/units.hpp"

namespace ranksight {

void check_unpacked_size(std::uint64_t unpacked, std::uint64_t packed, const std::string& name) {
  constexpr std::uint64_t allowance = std::uint64_t{256} << 20U;
  constexpr std::uint64_t ratio = 1000;
  if (unpacked <= allowance + ratio * packed) return;
  throw Error(
      fmt::format("{}: it unpacks to more than the limit, which is {} times its size plus {}. If you trust it, unpack "
                  "it yourself and name the result.",
                  name, count_text(ratio), size_text(allowance)));
}

ByteStream::ByteStream(const File& file) : stream_(std::make_unique<GzipReader>(file)), label_(file.label()) {
  if (!stream_->is_gzip()) open_decoder();
}

ByteStream::~ByteStream() = default;

void ByteStream::open_decoder() {
  decoder_ = std::make_unique<ArchiveReader>();
  archive* const reader = decoder_->get();
  archive_read_support_filter_zstd(reader);
  archive_read_support_filter_xz(reader);
  archive_read_support_filter_bzip2(reader);
  archive_read_support_format_raw(reader);
  archive_read_support_format_empty(reader);
  archive_entry* entry = nullptr;
  const bool is_open = decoder_->open([this](std::span<char> into) { return read_past_gzip(into); });
  const int status = is_open ? archive_read_next_header(reader, &entry) : ARCHIVE_FATAL;
  has_ended_ = status != ARCHIVE_OK;
  if (status < ARCHIVE_OK) {
    damage_ = decoder_->failure();
  } else {
    is_compressed_ = archive_filter_code(reader, 0) != ARCHIVE_FILTER_NONE;
  }
}

std::size_t ByteStream::read_past_gzip(std::span<char> into) {
  const std::size_t done = stream_->read(into);
  if (done < into.size() && damage_.empty()) damage_ = stream_->damage();
  return done;
}

bool ByteStream::decode_block() {
  if (has_ended_) return false;
  const void* block = nullptr;
  std::size_t size = 0;
  la_int64_t offset = 0;
  const int status = archive_read_data_block(decoder_->get(), &block, &size, &offset);
  const auto used = static_cast<std::uint64_t>(archive_filter_bytes(decoder_->get(), -1));
  has_ended_ = status != ARCHIVE_OK;
  if (status == ARCHIVE_OK) {
    block_ = {static_cast<const char*>(block), size};
    check_unpacked_size(decoded_ += size, used, label_);
  } else if (status != ARCHIVE_EOF) {
    damage_ = decoder_->failure();
  } else if (std::array<char, 1> more{}; used < decoder_->pulled() || read_past_gzip(more) > 0) {
    damage_ = "its data is corrupt";  // of a bzip2 file in several parts, libarchive takes a damaged part for the end
  }
  return !has_ended_;
}

std::size_t ByteStream::read_by_decoder(std::span<char> into) {
  std::size_t done = 0;
  while (done < into.size() && (!block_.empty() || decode_block())) {
    const std::size_t size = block_.copy(&into[done], into.size() - done);
    block_.remove_prefix(size);
    done += size;
  }
  return done;
}

std::size_t ByteStream::read(std::span<char> into) {
  const std::size_t ready = peeked_.copy(into.data(), into.size());
  peeked_.erase(0, ready);
  return ready + (decoder_ ? read_by_decoder(into.subspan(ready)) : read_past_gzip(into.subspan(ready)));
}

std::string_view ByteStream::peek(std::size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(read(bytes));
  peeked_.insert(0, bytes);
  return std::string_view(peeked_).substr(0, size);
}

std::uint64_t ByteStream::stored_position() const { return stream_->position(); }

}  // namespace ranksight
