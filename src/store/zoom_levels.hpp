// Pictures of a run at every power-of-two zoom, wherever it is too busy to be drawn from its steps.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/progress.hpp"
#include "base/workspace.hpp"
#include "store/colouring.hpp"
#include "store/index.hpp"
#include "store/tiles.hpp"

namespace ranksight {

// Lanes, shared out evenly and in order among rows.
struct Rows {
  std::vector<LaneId> lanes;
  std::size_t count = 0;

  static Rows of_every_lane(const LaneTable& table) {
    return {{table.shown().begin(), table.shown().end()}, table.shown().size()};
  }

  std::span<const LaneId> operator[](std::size_t row) const {
    return std::span(lanes).subspan(row * lanes.size() / count,
                                    (row + 1) * lanes.size() / count - row * lanes.size() / count);
  }
};

// All that decides what is in a set of levels.
struct Picture {
  const Index& index;
  const Clocks& clocks;
  const Colouring& colouring;
  const Rows& rows;

  // Equal for pictures of one index that look the same.
  std::uint64_t key() const;

  Shares row_shares(Team& team) const;
};

// Adds the levels to a container, which can hold one set.
void write_zoom_levels(const Picture& picture, const Workspace& workspace, Progress& progress, ContainerWriter& writer);

constexpr std::uint64_t tile_place_unit = 2048;  // a tile's place is its offset times this, plus its size

// The tiles of one row. Functions may throw Malformed.
class RowTiles {
 public:
  RowTiles(const Container& container, const Stretch& body, const Stretch& directory);

  // The bytes of a tile, or none if it is not kept. Keys must be asked for in rising order.
  std::string_view find(std::uint64_t key);

 private:
  std::uint64_t key_at(std::uint64_t entry) const { return container_.item<std::uint64_t>(directory_, 2 * entry); }

  const Container& container_;
  Stretch body_;
  Stretch directory_;  // pairs of key and place, by key
  std::uint64_t next_ = 0;
};

class ZoomLevels {
 public:
  // Empty unless the container holds the levels with this key.
  static std::optional<ZoomLevels> in(const Container& container, std::uint64_t key);

  const Container& container() const { return *container_; }
  RowTiles row(std::size_t number) const;

 private:
  ZoomLevels(const Container& container, const Stretch& table) : container_(&container), table_(table) {}

  const Container* container_;
  Stretch table_;  // for each row: its body's offset and size, and the size of the directory at the body's end
};

}  // namespace ranksight
