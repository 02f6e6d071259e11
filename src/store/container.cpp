#include "store/container.hpp"

#include <fmt/format.h>

#include "base/hash_map.hpp"

namespace ranksight {
namespace {

constexpr std::string_view container_magic = "\x89RSIGHT\n";
constexpr std::uint32_t container_version = 2;
constexpr std::size_t header_size = 12;
constexpr std::size_t trailer_size = 40;
constexpr std::size_t write_size = std::size_t{1} << 20U;

std::uint32_t page_sum(std::string_view page, std::uint64_t number) {
  return static_cast<std::uint32_t>(hash_bytes(page, number));
}

// Moves the whole pages of `buffer` to the file, at `offset`, which is that of a page and then advances.
void write_whole_pages(std::string& buffer, const File& file, std::uint64_t& offset, std::string& sums) {
  const std::string_view pages(buffer.data(), buffer.size() - buffer.size() % Container::page_size);
  for (std::size_t at = 0; at < pages.size(); at += Container::page_size)
    ByteWriter(sums).little(page_sum(pages.substr(at, Container::page_size), (offset + at) / Container::page_size));
  file.write_at(offset, pages);
  offset += pages.size();
  buffer.erase(0, pages.size());
}

}  // namespace

Stretch Stretch::part(const Stretch& inner) const {
  if (inner.offset > size || inner.size > size - inner.offset) throw Malformed("an offset is wrong");
  return {offset + inner.offset, inner.size};
}

bool starts_like_container(std::string_view head) { return head.starts_with(container_magic); }

void PatchWriter::append(std::string_view bytes) {
  const std::string_view head = bytes.substr(0, (0 - offset_) % Container::page_size);
  patch_.head += head;
  offset_ += head.size();
  patch_.tail += bytes.substr(head.size());
  write_whole_pages(patch_.tail, file_, offset_, patch_.page_sums);
}

ContainerWriter::ContainerWriter(const File& file, Team& team) : file_(file), team_(team), buffer_(container_magic) {
  ByteWriter(buffer_).little(container_version);
}

Stretch ContainerWriter::append(std::string_view bytes) {
  const Stretch stretch{size(), bytes.size()};
  if (team_.leads()) buffer_ += bytes;
  if (buffer_.size() >= write_size) flush_whole_pages();
  return stretch;
}

void ContainerWriter::add_section(std::string_view tag, std::string_view bytes) {
  ByteWriter out(directory_.append(tag));
  append(bytes).write(out);
}

void ContainerWriter::append(const Patch& patch) {
  append(patch.head);
  if (!patch.page_sums.empty()) {
    flush_whole_pages();
    page_sums_ += patch.page_sums;
    flushed_ += patch.page_sums.size() / sizeof(std::uint32_t) * Container::page_size;
  }
  append(patch.tail);
}

void ContainerWriter::flush_whole_pages() { write_whole_pages(buffer_, file_, flushed_, page_sums_); }

// Pads with at least eight bytes, which a reader may touch.
void ContainerWriter::flush_all() {
  buffer_.append(8 + Container::page_size - 1 - (size() + 7) % Container::page_size, '\0');
  flush_whole_pages();
}

void ContainerWriter::seal() {
  if (!team_.leads()) return;
  const Stretch directory = append(directory_);
  flush_all();
  const std::uint64_t data_size = flushed_;
  std::string trailer;
  ByteWriter out(trailer);
  out.little(directory.offset);
  out.little(directory.size);
  out.little(data_size);
  out.little(hash_bytes(page_sums_));
  out.little(hash_bytes(trailer));
  file_.write_at(data_size, page_sums_ + trailer);
}

const File& Container::flushed(ContainerWriter& writer) {
  Team& team = writer.team_;
  if (team.leads()) writer.flush_all();
  if (team.is_alone()) return writer.file_;
  if (team.leads()) writer.file_.synchronise();
  team.broadcast(writer.directory_);
  if (!team.leads()) writer.file_.synchronise();
  return writer.file_;
}

Container::Container(ContainerWriter& writer)
    : label_(writer.file_.label()),
      map_(flushed(writer), MappedFile::Writer::this_program),
      data_(map_.bytes()),
      checked_(data_.size() / page_size / 64 + 1) {
  std::ranges::fill(checked_, ~std::uint64_t{0});
  read_directory(writer.directory_);
}

Container::Container(const File& file, bool is_cache_entry)
    : label_(file.label()), cache_entry_(is_cache_entry ? label_ : ""), map_(file) {
  const std::string_view all = map_.bytes();
  if (!starts_like_container(all) || all.size() < header_size + trailer_size) refuse("it is cut short");
  if (const auto version = load_little<std::uint32_t>(&all[container_magic.size()]); version > container_version) {
    throw BadIndex(fmt::format("{}: this index has format version {}, and this ranksight reads up to {}. Use a newer "
                               "ranksight, or index the trace again.",
                               label_, version, container_version),
                   cache_entry_);
  }
  const std::string_view trailer = all.substr(all.size() - trailer_size);
  ByteReader in(trailer);
  const Stretch directory{in.little<std::uint64_t>(), in.little<std::uint64_t>()};
  const auto data_size = in.little<std::uint64_t>();
  fingerprint_ = in.little<std::uint64_t>();
  if (in.little<std::uint64_t>() != hash_bytes(trailer.substr(0, trailer_size - 8)))
    refuse("it is cut short, or its end is corrupt");
  const std::uint64_t pages = data_size / page_size;
  if (data_size > all.size() || data_size % page_size != 0 || data_size + 4 * pages + trailer_size != all.size()) {
    refuse("its size is wrong");
  }
  data_ = all.substr(0, data_size);
  page_sums_ = all.substr(data_size, 4 * pages);
  checked_ = std::vector<std::atomic<std::uint64_t>>(pages / 64 + 1);
  bytes({0, header_size});
  read_directory(bytes(directory));
}

void Container::read_directory(std::string_view entries) {
  decoding([&] {
    for (ByteReader in(entries); !in.at_end();) {
      const std::string tag(in.bytes(4));
      sections_[tag] = Stretch::read(in);
    }
  });
}

void Container::check(std::uint64_t page) const {
  if (page_sum(data_.substr(page * page_size, page_size), page) != load_little<std::uint32_t>(&page_sums_[4 * page])) {
    refuse(fmt::format("the checksum fails at byte {}, so it is corrupt", page * page_size));
  }
  checked_[page / 64].fetch_or(std::uint64_t{1} << page % 64, std::memory_order_relaxed);
}

std::optional<std::string_view> Container::section(std::string_view tag) const {
  const auto found = sections_.find(tag);
  return found == sections_.end() ? std::nullopt : std::optional(bytes(found->second));
}

std::string_view Container::required_section(std::string_view tag) const {
  const std::optional<std::string_view> found = section(tag);
  if (!found) refuse(fmt::format("it lacks the section {}", tag));
  return *found;
}

void Container::refuse(std::string_view cause) const {
  throw BadIndex(fmt::format("{}: this index is damaged: {}. Copy it again, or make it anew with `ranksight index`.",
                             label_, cause),
                 cache_entry_);
}

}  // namespace ranksight
