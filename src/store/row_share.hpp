#pragma once

#include <span>
#include <vector>
#include "store/zoom_levels.hpp"
#include "team/shares.hpp"

namespace ranksight {

// The rows of a picture that this process draws. Alone, it draws them all.
class RowShare {
 public:
  RowShare(const Picture& picture, const Workspace& workspace) : shares_(picture.row_shares(team_of(workspace))) {}

  // A run of neighbours.
  std::span<const std::uint32_t> own() const { return shares_.own(); }

  // `cells` are of all rows, with the own ones filled in. Returns whether this is the process that now has them all.
  template <class Cell>
  bool gather(std::vector<Cell>& cells, std::size_t columns) const {
    if (shares_.team().is_alone()) return true;
    cells.erase(cells.begin(),
                cells.begin() + static_cast<std::ptrdiff_t>(own().empty() ? 0 : own().front() * columns));
    cells.resize(own().size() * columns);
    shares_.team().join_up(cells);
    return shares_.team().leads();
  }

 private:
  Shares shares_;
};

}  // namespace ranksight
