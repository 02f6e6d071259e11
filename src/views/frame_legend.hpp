// What the pictures of a frame share: colours, labels and the time axis.
#pragma once

#include <string>
#include <vector>

#include "analysis/frame.hpp"
#include "render/canvas.hpp"

namespace ranksight {

struct LegendEntry {
  std::string name;
  Rgb colour = 0;
  char letter = ' ';
  std::size_t cells = 0;
};

// The functions that fill the most cells each get a colour and a letter: cool colours for work, warm ones for
// communication. The rest share one entry.
class Legend {
 public:
  // At most `most` functions are named, and none with fewer than `least_cells`.
  Legend(const Frame& frame, const Trace& trace, std::size_t most, std::size_t least_cells = 1);

  const LegendEntry& of(std::uint32_t function) const { return entries_[entry_of_[function]]; }

  // Those that fill any cell, by falling count; then the rest, then idleness.
  std::vector<LegendEntry> listed() const;

 private:
  std::vector<LegendEntry> entries_;
  std::vector<std::uint8_t> entry_of_;
};

// "27.0%", or "<0.1%" for a few cells.
std::string share_text(const LegendEntry& entry, const Frame& frame);

// "3", "3.1" for a further thread, or "0-15".
std::string row_label(std::span<const LaneId> lanes, const Trace& trace);

// The same in words: "3", "3 thread 1" or "3 GPU 0 stream 7".
std::string row_name(std::span<const LaneId> lanes, const Trace& trace);

struct Tick {
  double column;
  std::string label;
};

// At round times, with labels that take no more than `characters_per_column` allows.
std::vector<Tick> time_ticks(const Frame& frame, double characters_per_column);

// "0 ns to 8.19 ms, 64.0 us a cell"
std::string frame_caption(const Frame& frame);

}  // namespace ranksight
