// The parts of a SLOG-2 file that are not its tree.
#pragma once

#include <map>

#include "model/events.hpp"
#include "read/mpe/info.hpp"
#include "read/mpe/slog2_block.hpp"

namespace ranksight::mpe {

struct Slog2Header {
  static constexpr std::size_t stored_size = 108;

  int version = 0;  // N of 2.0.N
  Pointer categories;
  Pointer line_maps;
  Pointer root;
};

enum class Topology : std::uint8_t { event, state, arrow };

struct Slog2Category {
  std::int32_t index = 0;
  std::string name;
  Topology topology = Topology::state;
  std::uint32_t colour = 0;
  InfoLayout info;
};

struct LinePlace {
  Rank rank = no_rank;  // where no map tells
  std::int32_t thread = 0;
  std::uint32_t communicator = no_communicator;
};

// By line id.
using LinePlaces = std::map<std::int32_t, LinePlace>;

// Throws Error. `name` stands for the file.
Slog2Header read_header(const File& file, const std::string& name);

// These throw Malformed, and keep what came before the damage.
void read_categories(const File& file, const Slog2Header& header, std::vector<Slog2Category>& categories);
void read_line_maps(const File& file, const Slog2Header& header, LinePlaces& places);

}  // namespace ranksight::mpe
