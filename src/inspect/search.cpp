#include "inspect/search.hpp"

#include <bit>

namespace ranksight {
namespace {

// Lengths below 8 have a bin each. Past that, a bin is told by the highest three bits.
std::size_t bin_of(std::uint64_t length) {
  const auto dropped = static_cast<std::size_t>(std::max(static_cast<int>(std::bit_width(length)), 3) - 3);
  return dropped * Lengths::bins_per_octave + (length >> dropped);
}

template <class Visit>
void walk_placed(const SearchScope& scope, const OccurrenceFinder& finder, LaneId lane, const Window& window,
                 Visit visit) {
  const RankClock clock = scope.clocks.of(lane);
  finder.walk(scope.index.lane(lane), clock.local(window), [&](const Occurrence& one) {
    visit(Occurrence{lane, one.function, window.clamp(clock.place(one.begin)), window.clamp(clock.place(one.end))});
  });
}

// A window cuts off the end of what it holds.
Occurrence with_true_end(const SearchScope& scope, const OccurrenceFinder& finder, Occurrence found) {
  for (Time reach = 1; found.end >= found.begin + reach && reach <= scope.clocks.span();) {
    reach = 2 * (found.end - found.begin) + 1;
    walk_placed(scope, finder, found.lane, {found.begin, found.begin + reach}, [&](const Occurrence& one) {
      if (one.begin == found.begin) found.end = std::max(found.end, one.end);
    });
  }
  return found;
}

}  // namespace

std::uint64_t Lengths::start_of(std::size_t bin) {
  const std::size_t dropped = std::max<std::size_t>(bin / bins_per_octave, 1) - 1;
  return std::uint64_t{bin - dropped * bins_per_octave} << dropped;
}

void Lengths::merge(const Lengths& other) {
  all.merge(other.all);
  std::ranges::transform(counts, other.counts, counts.begin(), std::plus());
}

// It looks ever farther, so its cost follows the distance to the hit.
std::optional<Occurrence> neighbouring_occurrence(const SearchScope& scope, Time time, std::int64_t lane,
                                                  bool forward) {
  const OccurrenceFinder finder(scope.index.trace(), {&scope.function, 1});
  const Time span = scope.clocks.span();
  time = std::clamp<Time>(time, -1, span + 1);
  const auto key = [&](Time begin, std::int64_t number) {
    return forward ? std::pair(begin, number) : std::pair(-begin, -number);
  };
  const auto key_of = [&](const Occurrence& one) { return key(one.begin, raw(one.lane)); };
  for (Time reach = span / 65'536 + 1;; reach = std::min(reach, time_limit / 16) * 8) {
    const Window window = forward ? Window{time - 1, time + reach} : Window{time - reach, time + 1};
    std::vector<std::optional<Occurrence>> nearest(scope.lanes.size());
    parallel_for(nearest.size(), [&](std::size_t at) {
      walk_placed(scope, finder, scope.lanes[at], window, [&](const Occurrence& one) {
        const bool is_candidate = one.begin > window.begin && key_of(one) > key(time, lane);
        if (is_candidate && (!nearest[at] || key_of(one) < key_of(*nearest[at]))) nearest[at] = one;
      });
    });
    std::erase_if(nearest, [](const auto& one) { return !one; });
    if (!nearest.empty()) {
      return with_true_end(scope, finder,
                           **std::ranges::min_element(nearest, {}, [&](const auto& one) { return key_of(*one); }));
    }
    if (reach > std::min(span + 2, time_limit / 4)) return std::nullopt;
  }
}

Lengths lengths_of(const SearchScope& scope, const Window& window) {
  const OccurrenceFinder finder(scope.index.trace(), {&scope.function, 1});
  PerWorker<Lengths> workers;
  parallel_for(scope.lanes.size(), [&](std::size_t at) {
    Lengths& lengths = workers.local();
    walk_placed(scope, finder, scope.lanes[at], window, [&](const Occurrence& one) {
      const auto length = static_cast<std::uint64_t>(one.end - one.begin);
      lengths.all.add(length);
      ++lengths.counts.at(bin_of(length));
    });
  });
  return workers.merged();
}

}  // namespace ranksight
