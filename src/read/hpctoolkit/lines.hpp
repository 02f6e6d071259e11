// A line is the records of one thread or GPU stream, each a time and the id of a call path.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/input.hpp"
#include "read/hpctoolkit/call_paths.hpp"
#include "read/reading.hpp"

namespace ranksight::hpctoolkit {

constexpr std::uint64_t nanoseconds_per_second = 1'000'000'000;

constexpr Flaw damaged_line{"damaged_line", "trace line", "with a damaged header or place, so records may be missing"};
constexpr Flaw damaged_tree{"damaged_call_tree", "part", "of the call tree cannot be read"};

// What a database says of its times.
struct Timer {
  std::uint64_t ticks_per_second = nanoseconds_per_second;
  std::uint64_t first = 0;  // both 0 if not given
  std::uint64_t last = 0;
};

// Where a line's records are in its file.
struct Records {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint32_t stride = 12;
  bool big_endian = false;
};

struct Line {
  Lane lane;  // with no_rank if that is unknown
  Records records{};
};

// Seals the lane table with one lane for each line, and gives their ids. Unknown ranks are made up, with a warning.
std::vector<LaneId> add_lanes(std::vector<Line>& lines, Trace& trace);

// Any thread may write a line, once the lane table and `paths` are sealed.
class LineWriter {
 public:
  LineWriter(CallPaths& paths, const Timer& timer, Reading& reading)
      : paths_(paths), timer_(timer), reading_(reading) {}

  void write(LaneId lane, const File& file, const Records& records);

  // Adds and writes lines that share one file, within which they must lie. No byte is read for two of them.
  void write_all(std::vector<Line> lines, const File& file);

 private:
  class Decoder;

  CallPaths& paths_;
  Timer timer_;
  Reading& reading_;
  PerWorker<std::vector<char>> buffers_;
};

}  // namespace ranksight::hpctoolkit
