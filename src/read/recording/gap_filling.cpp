#include "read/recording/gap_filling.hpp"

#include <cmath>
#include <numeric>

namespace ranksight::recording {

GapFilling::Row& GapFilling::row_of(const GapKind& kind) { return rows_[kind]; }

void GapFilling::note(const GapKind& kind, const Window& gap) {
  Row& row = row_of(kind);
  for (; !samples_.empty() && samples_.front().time <= gap.end; samples_ = samples_.subspan(1)) {
    const Sample& sample = samples_.front();
    if (sample.time > gap.begin) row.cells.push_back({&sample, row.length + sample.time - gap.begin, row.gaps});
  }
  row.length += gap.end - gap.begin;
  ++row.gaps;
}

// By chance, each gap has up to half a sample more or less than its length would give it.
void GapFilling::lay_out(std::span<Cell> cells, const Window& room, std::uint64_t gaps) {
  constexpr double most_errors = 2.5;
  const auto count = static_cast<double>(cells.size());
  const double error = std::sqrt(std::min(count, static_cast<double>(gaps + 1) / 4)) / count;
  Int128 vouched = 0;
  for (const Cell& cell : cells) vouched += cell.sample->weight();
  if (vouched == 0) return;
  const Time length = room.end - room.begin;
  const Int128 filled = share(length, vouched) <= 1 + most_errors * error ? length : vouched;
  Int128 before = 0;
  Time free = room.begin;
  for (Cell& cell : cells) {
    const Int128 after = before + cell.sample->weight();
    const auto own = static_cast<Time>(after * filled / vouched - before * filled / vouched);
    const auto latest = static_cast<Time>(room.end - (filled - before * filled / vouched));
    cell.begin = std::clamp(cell.seen - own / 2, free, latest);
    cell.on_core = cell.begin + static_cast<Time>(Int128{own} * cell.sample->without_core / cell.sample->weight());
    free = cell.end = cell.begin + own;
    before = after;
  }
}

void GapFilling::close() {
  constexpr std::size_t judged_together = 32;
  for (auto& [kind, row] : rows_) {
    Window room{0, 0};
    std::uint64_t gap = 0;
    for (std::span<Cell> left = row.cells; !left.empty();) {
      const std::span<Cell> cells = left.first(left.size() < 2 * judged_together ? left.size() : judged_together);
      left = left.subspan(cells.size());
      room = {room.end, left.empty() ? row.length : std::midpoint(cells.back().seen, left.front().seen)};
      const std::uint64_t first_gap = std::exchange(gap, left.empty() ? row.gaps : left.front().gap);
      lay_out(cells, room, gap - first_gap);
    }
  }
}

}  // namespace ranksight::recording
