#include "store/zoom_levels.hpp"

#include "base/memory_limit.hpp"
#include "store/level_builder.hpp"

namespace ranksight {

std::uint64_t Picture::key() const {
  std::string bytes;
  ByteWriter out(bytes);
  out.text(colouring.description);
  out.varint(rows.count);
  for (const LaneId lane : rows.lanes) {
    const Extent& extent = index.outline().lanes[lane].extent;
    out.varint(raw(lane));
    if (extent.empty()) continue;
    for (const Time time : {extent.first, extent.last}) out.little(clocks.of(lane).place(time));
  }
  return hash_bytes(bytes);
}

Shares Picture::row_shares(Team& team) const {
  return Shares::balanced(team, rows.count, [this](std::size_t row) { return index.bytes_of(rows[row]); });
}

void write_zoom_levels(const Picture& picture, const Workspace& workspace, Progress& progress,
                       ContainerWriter& writer) {
  progress.enter("drawing");
  PerWorker<LevelBuilder> builders([&] { return std::make_unique<LevelBuilder>(picture); });
  std::vector<std::uint64_t> directory_sizes(picture.rows.count);
  const Shares shares = picture.row_shares(team_of(workspace));
  const std::vector<Stretch> bodies =
      write_in_order(shares, workspace, progress, writer, [&](std::size_t row, SpillBuffer& out) {
        directory_sizes[row] = builders.local().build(picture.rows[row], out);
      });
  shares.pool(directory_sizes);
  std::string table;
  for (std::size_t row = 0; row < bodies.size(); ++row) {
    for (const std::uint64_t number : {bodies[row].offset, bodies[row].size, directory_sizes[row]})
      ByteWriter(table).little(number);
  }
  std::string section;
  ByteWriter out(section);
  out.little(picture.key());
  writer.append(table).write(out);
  writer.add_section("ZOOM", section);
}

RowTiles::RowTiles(const Container& container, const Stretch& body, const Stretch& directory)
    : container_(container), body_(body), directory_(body.part(directory)) {}

std::string_view RowTiles::find(std::uint64_t key) {
  const std::uint64_t size = directory_.size / 16;
  for (std::uint64_t count = next_ < size && key_at(next_) < key ? size - next_ : 0; count > 0;) {
    const std::uint64_t half = count / 2;
    const bool before = key_at(next_ + half) < key;
    next_ += before ? half + 1 : 0;
    count = before ? count - half - 1 : half;
  }
  if (next_ == size || key_at(next_) != key) return {};
  const auto place = container_.item<std::uint64_t>(directory_, 2 * next_++ + 1);
  return container_.bytes(body_.part({place / tile_place_unit, place % tile_place_unit}));
}

std::optional<ZoomLevels> ZoomLevels::in(const Container& container, std::uint64_t key) {
  const std::optional<std::string_view> section = container.section("ZOOM");
  if (!section) return std::nullopt;
  return container.decoding([&] {
    ByteReader in(*section);
    return in.little<std::uint64_t>() == key ? std::optional(ZoomLevels(container, Stretch::read(in))) : std::nullopt;
  });
}

RowTiles ZoomLevels::row(std::size_t number) const {
  note_jump();
  const auto field = [&](std::size_t at) { return container_->item<std::uint64_t>(table_, 3 * number + at); };
  const Stretch body{field(0), field(1)};
  return {*container_, body, {body.size - field(2), field(2)}};
}

}  // namespace ranksight
