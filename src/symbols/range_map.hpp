#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace ranksight::symbols {

// A number for each of some ranges of addresses. Where ranges overlap, the one that was set last counts.
class RangeMap {
 public:
  // Up to but without `end`.
  void set(std::uint64_t begin, std::uint64_t end, std::size_t number) {
    if (begin >= end) return;
    const auto after = steps_.insert_or_assign(end, at(end)).first;
    steps_.erase(steps_.lower_bound(begin), after);
    steps_.emplace_hint(after, begin, number);
  }

  std::optional<std::size_t> at(std::uint64_t address) const {
    const auto next = steps_.upper_bound(address);
    return next == steps_.begin() ? std::nullopt : std::prev(next)->second;
  }

 private:
  std::map<std::uint64_t, std::optional<std::size_t>> steps_;  // each holds until the next
};

}  // namespace ranksight::symbols
