#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "model/ids.hpp"

namespace ranksight::perfetto {

// A clock that one sequence of packets defines for itself.
struct OwnClock {
  std::uint32_t id = 0;
  std::uint32_t base = 0;  // the clock of the whole trace that it is tied to
  Int128 offset = 0;       // which turns its nanoseconds into that one's
  std::uint32_t unit = 1;
  std::optional<std::uint64_t> latest{};  // if its timestamps are increments
};

using OwnClocks = std::vector<OwnClock>;

// Turns timestamps into the time of the trace's main clock, by the snapshots that read several clocks at once.
class TraceClocks {
 public:
  static constexpr std::uint32_t real_time = 1;
  static constexpr std::uint32_t monotonic = 3;
  static constexpr std::uint32_t boot_time = 6;

  void add_snapshot(std::string_view snapshot, OwnClocks& own);

  // Each timestamp must be given once, and in order. Clock 0 is the main one. Throws Malformed for an unknown own one.
  Int128 convert(std::uint64_t timestamp, std::uint32_t clock, OwnClocks& own);

  // Says that a time has been kept, after which the main clock stays what it is.
  void settle() { is_settled_ = true; }

  // The real time at which the main clock showed 0.
  std::optional<Int128> epoch() const;

  // Times of several clocks were taken, of which one is in no snapshot.
  bool has_unrelated() const { return unrelated_.size() + (has_related_ ? 1 : 0) > 1; }

 private:
  using Offsets = std::map<Int128, Int128>;  // to the main clock, from each of its snapshots on

  static Int128 offset_at(const Offsets& offsets, Int128 time);
  Int128 on_main_clock(Int128 time, std::uint32_t clock);

  std::uint32_t main_ = boot_time;
  bool is_settled_ = false;
  bool has_related_ = false;
  std::map<std::uint32_t, Offsets> offsets_;
  std::set<std::uint32_t> unrelated_;
};

}  // namespace ranksight::perfetto
