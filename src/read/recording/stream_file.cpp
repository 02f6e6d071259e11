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

void read_polls(ByteReader& in, Event& event) {
  const auto field = [&] { return in.below<std::uint64_t>(std::uint64_t{1} << 56U); };
  event.polls = {
      event.counted_tick + field(), field(), field(), field(), field(), field(), field(), field(), field(), field()};
  event.tick = event.polls.begin + event.polls.length;
}

void read_transfer(layout::Event kind, ByteReader& in, Event& event) {
  using enum layout::Event;
  if (kind > layout::last_event) throw Malformed("a record is of no known kind");
  const bool is_end = kind == sent || kind == receive || kind == withdrawn || kind == collective_end;
  const bool is_signal = kind == signal || kind == signalled;
  event.communicator = in.varint();
  event.peer = in.varint();
  if (kind == post || kind == ask) {
    event.tag = kind == post ? Event::any_tag : in.varint() - 1;
    event.bytes = 0;
  } else {
    event.tag = is_end || is_signal || kind == send || kind == collective_start ? in.varint() : 0;
    event.bytes = is_signal ? 0 : in.varint();
  }
  event.ago = is_end ? in.varint() : 0;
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
  event.kind = kind == ask ? post : kind;
  switch (kind) {
    case enter:
    case leave:
    case note:
      event.tick = event.counted_tick += in.varint();
      if (kind == enter) event.call = in.varint();
      if (kind == note) event.text = in.text();
      return;
    case last_poll:
      event.tick = event.counted_tick + in.varint();
      event.call = in.varint();
      return;
    case polls:
      read_polls(in, event);
      return;
    case volume:
    case file:
      event.bytes = in.varint();
      return;
    case failed:
    case found_nothing:
      return;
    default:
      read_transfer(kind, in, event);
  }
}

StreamFile::StreamFile(const Input& input, const Workspace& workspace, Diagnostics& diagnostics) : name_(input.name()) {
  const auto file = std::make_shared<File>(input.seekable(workspace, diagnostics));
  if (!input.is_plain()) copy_ = file;
  version_ = header_at(*file, 0).value_or(BlockHeader{}).format_version;
  if (version_ > layout::version) {
    throw Error(
        fmt::format("{}: this recording has version {} of the format, and this ranksight reads up to {}. "
                    "Use a later ranksight.",
                    name_, version_, layout::version));
  }
  for (const std::uint64_t size = file->size(); end_ < size;) {
    std::optional<BlockHeader> header = header_at(*file, end_);
    if (header && (header->format_version != version_ || version_ == 0)) header.reset();
    is_closed_ = header && header->stream == layout::closing_stream;
    is_cut_ = !header || (!is_closed_ && header->size > size - end_);
    if (!header) break;
    if (!is_closed_)
      blocks_[header->stream].push_back({end_, *header, std::min<std::uint64_t>(header->size, size - end_)});
    end_ += header->size;
  }
}

// A block is sealed before its stream gets the next, and all are when the file is closed.
std::string_view StreamFile::records_of(std::string_view bytes, const Block& block, std::size_t nth,
                                        bool is_last) const {
  if (version_ == 1) return bytes.substr(std::min(bytes.size(), sizeof(BlockHeader)));
  if (bytes.size() < layout::records_offset) return {};
  layout::Seal seal;
  std::memcpy(&seal, bytes.data() + sizeof(BlockHeader), sizeof seal);
  const bool is_open = seal == layout::Seal{} && is_last && !is_closed_;
  const bool is_cut = seal.used > bytes.size() && seal.used <= block.header.size;
  bytes.remove_prefix(layout::records_offset);
  if (is_open || is_cut) return bytes;
  bytes = bytes.substr(0, seal.used - layout::records_offset);
  if (layout::seal_of(block.header, nth, bytes) != seal) throw Malformed("a block fails its checksum");
  return bytes;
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
  for (std::size_t nth = 0; nth < found->second.size(); ++nth) {
    const Block& block = found->second[nth];
    bytes.resize(block.size);
    bytes.resize(file->read_at(block.offset, bytes));
    visit(records_of(bytes, block, nth, nth + 1 == found->second.size()));
  }
}

}  // namespace ranksight::recording
