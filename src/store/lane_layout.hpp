#pragma once

#include <vector>

#include <tuple>
#include "model/event_counts.hpp"
#include "store/container.hpp"

namespace ranksight {

// A summary of tier 0 covers this many blocks of steps, and one of each further tier this many of the tier below.
constexpr std::uint64_t summary_fan = 16;

// Where the tables of one lane are. Every stretch here and in those tables counts from the start of `body`.
struct LaneLayout {
  Stretch body;
  std::uint64_t steps = 0;
  EventCounts counts;
  Stretch block_times;             // i64: each block's first time
  Stretch block_places;            // u64: each block's offset times 4096, plus its size
  std::vector<Stretch> summaries;  // by tier; u64 pairs: offset and size, which is 0 where none was worth keeping
  Stretch overlaps;                // these three list RowBlocks
  Stretch transfers;
  Stretch annotations;

  void write(ByteWriter& out) const;
  static LaneLayout read(ByteReader& in);

  static auto members(auto& self) {
    return std::tie(self.steps, self.counts, self.block_times, self.block_places, self.summaries, self.overlaps,
                    self.transfers, self.annotations);
  }
};

constexpr std::uint64_t block_place_unit = 4096;

struct RowBlock {
  Stretch bytes;
  Extent extent;

  void write(ByteWriter& out) const;
  static RowBlock read(ByteReader& in);
};

}  // namespace ranksight
