#pragma once

#include <optional>
#include <string>
#include <vector>
#include "causes/ledger.hpp"
#include "model/ids.hpp"

namespace ranksight {

struct Evidence;

struct RankRange {
  Rank first = 0;
  Rank last = 0;

  // As --ranks takes it.
  std::string text() const { return std::to_string(first) + '-' + std::to_string(last); }
};

// Where a finding is. What is empty is not narrowed.
struct Focus {
  std::vector<Rank> ranks{};
  std::vector<std::string> hosts{};
  std::vector<std::uint32_t> lanes{};  // by number
  std::optional<Window> window{};      // a stretch of the run's time that shows it well
  std::optional<RankRange> around{};   // ranks to show it among, where all are too many for one picture
  std::optional<std::string> function{};
  std::string place{};  // in the source, as in "solver.c:88"
};

// The parts of the ledger that a finding explains some of, its own cause first.
struct Claim {
  std::vector<Cause> causes{};

  // Of the judged time. If it is above 0, the finding speaks for whatever more exact ones leave, where that is enough.
  double least_share = 0;
};

// `Facts` are a detector's own. Only the views make words of them.
template <class Facts>
struct Found {
  Facts facts;
  Focus focus{};
  std::optional<Int128> lost{};  // by all workers together
  std::optional<Time> saving{};  // how much shorter the run would be after its cure
  Claim claim{};
};

}  // namespace ranksight
