#include "read/mpe/slog2_tables.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"

namespace ranksight::mpe {
namespace {

Slog2Category read_category(BlockReader& in, int version) {
  Slog2Category category;
  category.index = in.number<std::int32_t>();
  category.name = trimmed(in.short_list(1));
  const auto topology = in.number<std::uint32_t>();
  if (topology > raw(Topology::arrow)) throw Malformed("a category has no known shape");
  category.topology = static_cast<Topology>(topology);
  category.colour = in.number<std::uint32_t>() & 0xFFFFFFU;
  in.take(2);  // whether the colour is editable, and the line's width
  std::vector<std::string> labels(in.number<std::uint16_t>());
  for (std::string& label : labels) label = in.text();
  category.info = InfoLayout(labels, in.short_list(1));
  in.short_list(4);               // methods
  if (version >= 6) in.take(16);  // statistics
  return category;
}

// What a line map's columns tell.
struct MapColumns {
  std::size_t count = 0;
  bool has_ranks = false;          // in the first
  bool has_communicators = false;  // in the first
  bool has_threads = false;        // in the second
};

MapColumns read_columns(BlockReader& in) {
  constexpr std::array<std::string_view, 7> rank_labels = {"world_rank", "rank", "process", "task",
                                                           "taskid",     "node", "nodeid"};
  MapColumns columns{.count = in.number<std::uint32_t>()};
  if (columns.count > 1024) throw Malformed("a line map has too many columns");
  for (std::size_t column = 0; column < columns.count; ++column) {
    const std::string label = lower_case(trimmed(in.short_list(1)));
    if (column == 1) columns.has_threads = contains(label, "thread");
    if (column > 0) continue;
    columns.has_ranks = std::ranges::find(rank_labels, label) != rank_labels.end();
    columns.has_communicators = label == "commid";
  }
  // Further columns tell lines apart in a way that lanes would lose.
  if (columns.count > (columns.has_threads ? 2U : 1U)) columns.has_ranks = false;
  return columns;
}

void read_line_map(BlockReader& in, LinePlaces& places) {
  in.short_list(1);  // title
  const MapColumns columns = read_columns(in);
  for (auto rows = in.number<std::uint32_t>(); rows > 0; --rows) {
    const char* const row = in.take(4 + 4 * columns.count);
    LinePlace& place = places[load_big<std::int32_t>(row)];
    const std::int32_t first = columns.count > 0 ? load_big<std::int32_t>(row + 4) : -1;
    if (first < 0) continue;
    if (columns.has_communicators) place.communicator = static_cast<std::uint32_t>(first);
    if (!columns.has_ranks || place.rank != no_rank) continue;
    place.rank = first;
    if (columns.has_threads) place.thread = load_big<std::int32_t>(row + 8);
  }
  in.short_list(4);  // methods
}

}  // namespace

Slog2Header read_header(const File& file, const std::string& name) {
  std::array<char, Slog2Header::stored_size> bytes{};
  if (file.read_at(0, bytes) < bytes.size()) {
    throw Error(fmt::format("{} ends within its SLOG-2 header. Copy or convert it again.", name));
  }
  const std::string_view version =
      std::string_view(bytes.data(), bytes.size()).substr(2, load_big<std::uint8_t>(&bytes[1]));
  if (version.size() != 10 || version < "SLOG 2.0.0" || version > "SLOG 2.0.6") {
    throw Error(fmt::format("{} is {}, but only SLOG 2.0.0 to 2.0.6 can be read. Name the log that it was made from.",
                            name, printable(version)));
  }
  return {version.back() - '0', Pointer::at(&bytes[24]), Pointer::at(&bytes[48]), Pointer::at(&bytes[60])};
}

void read_categories(const File& file, const Slog2Header& header, std::vector<Slog2Category>& categories) {
  if (header.categories.is_null()) return;
  BlockReader in(file);
  in.open(header.categories);
  for (auto left = in.number<std::uint32_t>(); left > 0; --left)
    categories.push_back(read_category(in, header.version));
  in.expect_end();
}

void read_line_maps(const File& file, const Slog2Header& header, LinePlaces& places) {
  if (header.line_maps.is_null()) return;
  BlockReader in(file);
  in.open(header.line_maps);
  for (auto left = in.number<std::uint32_t>(); left > 0; --left) read_line_map(in, places);
  in.expect_end();
}

}  // namespace ranksight::mpe
