// Shares the time between a thread's calls among its samples.
//
// Most gaps are far shorter than the time from one sample to the next. But gaps between the same two calls hold the
// same code, so they are laid end to end, and each sample gets its share, close to where it fell. Where the samples do
// not vouch for that much time, as when the thread sleeps, the rest goes to none.
#pragma once

#include "read/recording/samples.hpp"

namespace ranksight::recording {

// The begin or end of a call on either side. A lane's own ends and a hole's have no call.
struct GapKind {
  const Call* before = nullptr;
  bool before_ends = false;
  const Call* after = nullptr;
  bool after_ends = false;

  auto operator<=>(const GapKind&) const = default;
};

class GapFilling {
 public:
  enum class Part : std::uint8_t {
    on_core,
    without_core,
    unseen,  // by any sample. The sample is the one before, or null
  };

  explicit GapFilling(std::span<const Sample> samples) : samples_(samples) {}

  // First all gaps are noted in order, then `close` is called, and then they are filled in the same order.
  void note(const GapKind& kind, const Window& gap);
  void close();

  // Calls visit(begin, part, sample, next) for each piece. `next` is the sample after it in such gaps, or null.
  template <class Visit>
  void fill(const GapKind& kind, const Window& gap, Visit visit) {
    Row& row = row_of(kind);
    const Time end = row.filled + gap.end - gap.begin;
    for (Time at = std::exchange(row.filled, end); at < end;) {
      while (row.next < row.cells.size() && row.cells[row.next].end <= at) ++row.next;
      const Cell* const cell = row.next < row.cells.size() ? &row.cells[row.next] : nullptr;
      const Time begin = gap.end - (end - at);
      if (!cell || at < cell->begin) {
        visit(begin, Part::unseen, row.next > 0 ? row.cells[row.next - 1].sample : nullptr,
              cell ? cell->sample : nullptr);
        at = cell ? cell->begin : end;
      } else {
        visit(begin, at < cell->on_core ? Part::without_core : Part::on_core, cell->sample, cell->sample);
        at = at < cell->on_core ? cell->on_core : cell->end;
      }
    }
  }

 private:
  // Times count along the gaps of one kind.
  struct Cell {
    const Sample* sample;
    Time seen;
    std::uint64_t gap;  // its number
    Time begin = 0;
    Time on_core = 0;  // from here on
    Time end = 0;
  };

  struct Row {
    Time length = 0;
    std::uint64_t gaps = 0;
    std::vector<Cell> cells{};
    Time filled = 0;
    std::size_t next = 0;
  };

  Row& row_of(const GapKind& kind);
  static void lay_out(std::span<Cell> cells, const Window& room, std::uint64_t gaps);

  std::span<const Sample> samples_;  // those after the last gap that was noted
  std::map<GapKind, Row> rows_;
};

}  // namespace ranksight::recording
