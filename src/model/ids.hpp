// The model's numbers. Ids are handed out in the order in which threads meet things, so they differ from run to run:
// nothing that is printed or stored may depend on their values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "base/integers.hpp"

namespace ranksight {

// Nanoseconds, on the clock of the rank that recorded it unless said otherwise.
using Time = std::int64_t;

// Readers keep times within this of zero (146 years), so that the difference of any two fits.
constexpr Time time_limit = (Time{1} << 62U) - 1;
constexpr bool is_valid_time(Int128 time) { return time >= -time_limit && time <= time_limit; }

// A process, by its number in the whole job.
using Rank = std::int32_t;
constexpr Rank no_rank = -1;

enum class LaneId : std::uint32_t {};
enum class FunctionId : std::uint32_t { idle = 0 };
enum class ContextId : std::uint32_t { idle = 0 };  // the root of the call tree: an empty stack
enum class SiteId : std::uint32_t { none = 0 };

// The least and the greatest of some times.
struct Extent {
  Time first = std::numeric_limits<Time>::max();
  Time last = std::numeric_limits<Time>::min();

  bool empty() const { return first > last; }
  void cover(Time time) { cover({time, time}); }
  void cover(const Extent& other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
};

// Half-open. By default all of time.
struct Window {
  Time begin = std::numeric_limits<Time>::min();
  Time end = std::numeric_limits<Time>::max();

  bool operator==(const Window&) const = default;
  bool is_everything() const { return *this == Window{}; }
  bool contains(Time time) const { return time >= begin && time < end; }
  Time clamp(Time time) const { return std::clamp(time, begin, end); }
};

}  // namespace ranksight
