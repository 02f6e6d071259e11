#include "read/recording/stream_file.hpp"

#include <fmt/format.h>

#include <set>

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

File snapshot_of(const File& file, const Workspace& workspace) {
  std::string bytes(file.size(), '\0');
  bytes.resize(file.read_at(0, bytes));
  File copy = workspace.scratch_file();
  copy.write_at(0, bytes);
  return copy;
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
    case sample:
      event.sample = RawSample::read(event.tick = event.counted_tick += in.varint(), in);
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
  find_blocks(*file);
  if (!copy_ && !is_closed_ && blocks_.lower_bound(layout::of_sums) != blocks_.end()) {
    // The job may be using its blocks again, so all is read from a quick copy.
    copy_ = std::make_shared<File>(snapshot_of(*file, workspace));
    find_blocks(*copy_);
  }
  for (auto sums = blocks_.lower_bound(layout::of_sums); sums != blocks_.end(); sums = blocks_.erase(sums))
    read_sums(sums->first, copy_ ? *copy_ : *file);
}

void StreamFile::find_blocks(const File& file) {
  blocks_.clear();
  end_ = 0;
  for (const std::uint64_t size = file.size(); end_ < size;) {
    std::optional<BlockHeader> header = header_at(file, end_);
    if (header && (header->format_version != version_ || version_ == 0)) header.reset();
    is_closed_ = header && header->stream == layout::closing_stream;
    is_cut_ = !header || (!is_closed_ && header->size > size - end_);
    if (!header) break;
    if (!is_closed_ && header->stream != layout::unused_stream) {
      std::vector<Block>& blocks = blocks_[header->stream];
      std::uint64_t nth = blocks.size();
      if (version_ > 2) file.read_at(end_ + layout::records_offset_in(2), {reinterpret_cast<char*>(&nth), sizeof nth});
      blocks.push_back({end_, *header, std::min<std::uint64_t>(header->size, size - end_), nth});
    }
    end_ += header->size;
  }
  for (auto& [stream, blocks] : blocks_) std::ranges::stable_sort(blocks, {}, &Block::nth);
}

// The latest edition that is whole. Without one, the stream ends at its first missing block.
void StreamFile::read_sums(std::uint32_t stream, const File& file) {
  const auto edition_of = [](const Block& block) { return block.nth / layout::blocks_of_an_edition; };
  std::string room;
  for (std::span<const Block> left = blocks_[stream]; !left.empty();) {
    const std::span<const Block> latest(std::ranges::equal_range(left, edition_of(left.back()), {}, edition_of));
    left = left.first(left.size() - latest.size());
    try {
      std::string bytes;
      for (const Block& block : latest) bytes += records_of(block, false, file, room);
      if (latest.front().nth % layout::blocks_of_an_edition != 0) continue;
      sums_.emplace(stream - layout::of_sums, StreamSums::read(ByteReader(ByteReader(bytes).text())));
      return;
    } catch (const Malformed&) {  // NOLINT(bugprone-empty-catch): the job was killed while it wrote them
    }
  }
}

// A block is sealed before its stream gets the next, and all are when the file is closed.
std::string_view StreamFile::records_of(const Block& block, bool is_last, const File& file, std::string& room) const {
  room.resize(block.size);
  std::string_view bytes(room.data(), file.read_at(block.offset, room));
  const std::size_t offset = layout::records_offset_in(version_);
  if (bytes.size() < offset) return {};
  if (version_ == 1) return bytes.substr(offset);
  layout::Seal seal;
  std::memcpy(&seal, bytes.data() + sizeof(BlockHeader), sizeof seal);
  const bool is_open = seal == layout::Seal{} && is_last && !is_closed_;
  const bool is_cut = seal.used > bytes.size() && seal.used <= block.header.size;
  bytes.remove_prefix(offset);
  if (is_open || is_cut) return bytes;
  bytes = bytes.substr(0, seal.used - offset);
  if (layout::seal_of(block.header, block.nth, bytes) != seal) throw Malformed("a block fails its checksum");
  return bytes;
}

std::vector<std::uint32_t> StreamFile::thread_streams() const {
  std::set<std::uint32_t> streams;
  for (const auto& [stream, blocks] : blocks_) streams.insert(stream % layout::of_samples);
  streams.erase(layout::definitions_stream);
  return {streams.begin(), streams.end()};
}

std::uint64_t StreamFile::bytes_of(std::uint32_t stream) const {
  std::uint64_t bytes = 0;
  if (const auto found = blocks_.find(stream); found != blocks_.end()) {
    for (const Block& block : found->second) bytes += block.size;
  }
  return bytes;
}

void StreamFile::for_each_block(std::uint32_t stream, const std::function<void(std::string_view)>& visit,
                                const HoleVisitor& visit_hole) const {
  const auto found = blocks_.find(stream);
  if (found == blocks_.end()) return;
  const std::shared_ptr<File> file = copy_ ? copy_ : std::make_shared<File>(File::open(name_));
  const auto sums = sums_.find(stream);
  std::span<const Hole> holes = sums == sums_.end() ? std::span<const Hole>() : sums->second.holes;
  std::string room;
  std::uint64_t next = 0;
  for (const Block& block : found->second) {
    if (!holes.empty() && holes.front().first_block == next) {
      if (visit_hole) visit_hole(holes.front(), sums->second);
      next = holes.front().next_block;
      holes = holes.subspan(1);
    }
    if (block.nth < next && sums != sums_.end()) continue;  // it is in the sums, and was yet to be given up
    if (block.nth != next++) throw Malformed("a block is missing");
    visit(records_of(block, &block == &found->second.back(), *file, room));
  }
}

}  // namespace ranksight::recording
