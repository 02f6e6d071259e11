#pragma once

#include <string>
#include <vector>
#include "model/ids.hpp"

namespace ranksight {

struct JudgedRank {
  Rank rank = 0;
  std::string host{};      // empty if unknown
  bool is_master = false;  // it talks to nearly all others, while they talk to few
  Time unexplained = 0;    // in cooperation that no known wait accounts for
  Time io = 0;
  Time starved = 0;  // of all its workers
};

// The part of a run that a verdict is about. The verdict names ranks by their position in `ranks`.
struct Judged {
  std::vector<JudgedRank> ranks{};      // all of the run, rising
  std::vector<std::uint32_t> chosen{};  // those that are judged
  bool is_cut = false;                  // by --from or --until
  Time elapsed = 0;
  Time recorded = 0;          // `elapsed` without what is not recorded
  Time length = 0;            // and without start-up and shut-down
  Int128 all_time = 0;        // that is judged, of all workers
  bool follows_waits = true;  // there are messages or collectives to match
  bool hides_waits = false;   // timers alone: all ranks seem busy for as long as the slowest
  Time summed = 0;            // of `recorded`, and not of `length`: a long recording has only sums of it

  bool is_of_gpus = false;
  std::size_t steps = 0;  // of a GPU job, if `length` is made of them

  bool has_holes() const { return recorded < elapsed; }
};

}  // namespace ranksight
