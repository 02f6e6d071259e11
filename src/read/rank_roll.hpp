#pragma once

#include <optional>
#include <set>
#include <string_view>

#include "base/diagnostics.hpp"
#include "model/ids.hpp"

namespace ranksight {

// Which ranks of a job have been met, to tell the user of the others.
class RankRoll {
 public:
  void add_present(Rank rank) { present_.insert(rank); }

  // A file that should have held a rank holds nothing. Its name may not say which.
  void add_lost(std::optional<Rank> rank);

  // The input says that the job has this many.
  void declare(Rank ranks) { declared_ = std::max(declared_, ranks); }

  // Adds the warning `missing_ranks`, if any are. Without a declared count, the job is taken to reach from rank 0 to
  // the highest known one, unless only one is known. `what` is what a rank should have left.
  bool warn_of_missing(Diagnostics& diagnostics, std::string_view what = "trace") const;

 private:
  std::set<Rank> present_;
  std::set<Rank> lost_;
  std::uint64_t unnumbered_ = 0;
  Rank declared_ = 0;
};

}  // namespace ranksight
