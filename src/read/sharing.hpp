// How the processes of a team share out the reading of an input.
#pragma once

#include <span>

#include "base/input.hpp"
#include "read/reading.hpp"
#include "team/shares.hpp"

namespace ranksight {

// For a reader that knows all lanes before their events. Names the reader of each; items are places in `lanes`.
Shares share_lanes(Reading& reading, std::span<const LaneId> lanes,
                   const std::function<std::uint64_t(std::size_t)>& bytes_of);

// For a reader that meets lanes in its files. It then needs `pool_lanes`.
Shares share_files(Reading& reading, std::span<const Input> inputs);

// Flaws that every process meets are noted by the leader alone. While one of these lives, a follower notes its own.
class OwnShare {
 public:
  explicit OwnShare(Reading& reading) : reading_(reading) { reading.trace.diagnostics.ignore(false); }
  OwnShare(const OwnShare&) = delete;
  OwnShare& operator=(const OwnShare&) = delete;
  ~OwnShare() { reading_.trace.diagnostics.ignore(!reading_.team().leads()); }

 private:
  Reading& reading_;
};

}  // namespace ranksight
