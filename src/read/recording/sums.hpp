// What a stream keeps of the blocks that it has given up.
#pragma once

#include <array>
#include <vector>

#include "base/bytes.hpp"
#include "model/tally.hpp"
#include "probe/layout.hpp"

namespace ranksight::recording {

// The calls of one series that a pause or a hole leaves out.
struct Skipped {
  layout::Event kind;
  std::uint64_t communicator;
  std::uint64_t peer;
  std::uint64_t tag;
  std::uint64_t count;

  static Skipped read(ByteReader& in);
};

// As in the record.
struct RawSample {
  std::uint64_t tick = 0;
  std::uint64_t frame = 0;
  std::uint64_t on_core = 0;
  std::uint64_t without_core = 0;
  std::uint64_t core = 0;

  // All but its tick.
  static RawSample read(std::uint64_t tick, ByteReader& in);
};

// Blocks in a row. Times are ticks.
struct Hole {
  std::uint64_t first_block = 0;
  std::uint64_t next_block = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t counted = 0;  // what the next record's ticks count from
  std::size_t path = 0;       // of the calls that are open at its end
  std::size_t poll = 0;       // of the run of polls that then goes on
  bool has_found_nothing = false;
  std::uint64_t outside = 0;  // of any call
  std::vector<Skipped> skipped{};
  std::vector<RawSample> samples{};
};

struct StreamSums {
  struct Path {
    std::size_t parent = 0;
    std::uint64_t call = 0;
    std::uint64_t calls = 0;
    std::uint64_t inside = 0;
  };

  struct Transfers {
    std::size_t path = 0;
    layout::Event kind{};
    std::uint64_t communicator = 0;
    std::uint64_t peer = 0;
    Tally bytes{};
  };

  // Throws Malformed.
  static StreamSums read(ByteReader in);

  // Outermost first.
  std::vector<std::uint64_t> calls_on(std::size_t path) const;

  bool has_tag_classes = false;
  std::vector<Path> paths{Path{}};  // the first is that of no call
  std::vector<Transfers> transfers{};
  std::vector<Hole> holes{};
};

}  // namespace ranksight::recording
