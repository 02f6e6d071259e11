#include "read/recording/stream_file.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace ranksight::recording {
namespace {

using layout::BlockHeader;

std::optional<BlockHeader> header_at(const File& file, std::uint64_t offset) {
  BlockHeader header;
  const bool is_whole = file.read_at(offset, {reinterpret_cast<char*>(&header), sizeof header}) == sizeof header;
  return is_whole && header.mark == layout::magic && header.size >= sizeof header ? std::optional(header)
                                                                                  : std::nullopt;
}

}  // namespace

bool starts_like_recording(const Input& input) {
  return input.head().starts_with(std::string_view(layout::magic.data(), layout::magic.size()));
}

bool may_grow(const Input& input) {
  if (!input.is_plain() || input.stored_size() < sizeof(BlockHeader)) return false;
  const auto last = header_at(File::open(input.path()), input.stored_size() - sizeof(BlockHeader));
  return !last || last->stream != layout::closing_stream;
}

void read_event(layout::Event kind, ByteReader& in, Event& event) {
  using enum layout::Event;
  if (kind > note) throw Malformed("a record is of no known kind");
  event.kind = kind;
  if (kind == enter || kind == leave || kind == note) {
    event.tick += in.varint();
    if (kind == enter) event.call = in.varint();
    if (kind == note) event.text = in.text();
    return;
  }
  event.communicator = in.varint();
  event.peer = in.varint();
  event.tag = kind == send || kind == sent || kind == receive ? in.varint() : 0;
  event.bytes = kind == post ? 0 : in.varint();
  event.ago = kind == sent || kind == receive ? in.varint() : 0;
}

StreamFile::StreamFile(const Input& input, Reading& reading) : name_(input.name()) {
  const auto file = std::make_shared<File>(input.seekable(reading.workspace, reading.trace.diagnostics));
  if (!input.is_plain()) copy_ = file;
  const std::uint64_t size = file->size();
  for (std::uint64_t offset = 0; offset < size;) {
    const std::optional<BlockHeader> header = header_at(*file, offset);
    is_closed_ = header && header->stream == layout::closing_stream;
    is_cut_ = !header || (!is_closed_ && header->size > size - offset);
    if (!header) break;
    if (header->format_version > layout::version) {
      throw Error(
          fmt::format("{}: this recording has version {} of the format, and this ranksight reads up to {}. "
                      "Use a later ranksight.",
                      name_, header->format_version, layout::version));
    }
    if (!is_closed_) {
      blocks_[header->stream].push_back(
          {offset + sizeof *header, std::min<std::uint64_t>(header->size, size - offset) - sizeof *header});
    }
    offset += header->size;
  }
}

std::vector<std::uint32_t> StreamFile::thread_streams() const {
  std::vector<std::uint32_t> streams;
  for (const auto& [stream, blocks] : blocks_) {
    if (stream != layout::definitions_stream) streams.push_back(stream);
  }
  return streams;
}

std::uint64_t StreamFile::bytes_of(std::uint32_t stream) const {
  std::uint64_t bytes = 0;
  if (const auto found = blocks_.find(stream); found != blocks_.end()) {
    for (const Block& block : found->second) bytes += block.size;
  }
  return bytes;
}

void StreamFile::for_each_block(std::uint32_t stream, const std::function<void(std::string_view)>& visit) const {
  const auto found = blocks_.find(stream);
  if (found == blocks_.end()) return;
  const std::shared_ptr<File> file = copy_ ? copy_ : std::make_shared<File>(File::open(name_));
  std::string bytes;
  for (const auto& [offset, size] : found->second) {
    bytes.resize(size);
    visit(std::string_view(bytes).substr(0, file->read_at(offset, bytes)));
  }
}

}  // namespace ranksight::recording
