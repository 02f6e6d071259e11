#pragma once

#include <span>
#include <vector>
#include "causes/scope.hpp"

namespace ranksight {

// Work that is taken out of one rank. Only the rank's owner has the amounts.
class Relief {
 public:
  Relief(const Scope& scope, std::uint32_t rank);

  // Of work that begins at this time of the rank's own clock. Once all is removed, `close` must follow.
  void remove(Time begin, Time amount);
  void close();

  std::uint32_t rank() const { return rank_; }
  Time total() const { return total_; }

  // By call of one of the rank's lanes: up to its begin. Empty if there is none.
  std::span<const Time> before_calls(std::uint32_t lane) const {
    return by_lane_.empty() ? std::span<const Time>() : by_lane_[lane - first_lane_].amounts;
  }

 private:
  struct OfLane {
    std::vector<Time> amounts;
    std::size_t next = 0;  // the first call after the latest removal
  };

  std::uint32_t rank_;
  std::uint32_t first_lane_;
  std::span<const Node> nodes_;
  std::vector<OfLane> by_lane_;  // empty until some is removed
  Time latest_ = 0;
  Time total_ = 0;
};

}  // namespace ranksight
