#pragma once

#include <cstdint>
#include <optional>

#include "model/ids.hpp"

namespace ranksight::otf2 {

// Turns a timer's ticks into nanoseconds, rounded to the nearest. Exact, and without a division.
class TickScale {
 public:
  static constexpr std::uint64_t giga = 1'000'000'000;

  // `per_second` is not 0.
  explicit TickScale(std::uint64_t per_second)
      : per_second_(per_second),
        whole_(giga / per_second),
        fraction_(static_cast<std::uint64_t>((Wide{giga % per_second} << 64U) / per_second)) {}

  // Empty if that is no valid time.
  [[gnu::always_inline]] std::optional<Time> time_of(std::uint64_t ticks) const {
    // A clock offset that takes a time below zero makes it wrap around. All ones means "undefined".
    const bool wrapped = ticks >> 62U == 3 && ~ticks != 0;
    const Int128 time = wrapped ? -scaled(-ticks) : scaled(ticks);
    return is_valid_time(time) ? std::optional(static_cast<Time>(time)) : std::nullopt;
  }

 private:
  __extension__ using Wide = unsigned __int128;

  Int128 scaled(std::uint64_t ticks) const {
    if (per_second_ == giga) return ticks;
    // The estimate is at most two short, and the remainder tells by how much.
    const Wide estimate = Wide{ticks} * whole_ + (Wide{ticks} * fraction_ >> 64U);
    const Wide rest = Wide{ticks} * giga + per_second_ / 2 - estimate * per_second_;
    return static_cast<Int128>(estimate) + (rest >= per_second_ ? 1 : 0) + (rest >= Wide{per_second_} * 2 ? 1 : 0);
  }

  std::uint64_t per_second_;
  std::uint64_t whole_;     // nanoseconds in a tick
  std::uint64_t fraction_;  // and the rest, in 64 binary places
};

}  // namespace ranksight::otf2
