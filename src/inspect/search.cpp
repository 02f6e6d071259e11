#include "inspect/search.hpp"

#include <bit>

#include "inspect/nesting.hpp"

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

// Those that begin together on a lane, outermost first. A call of no length is on no stack.
std::vector<Hit> hits_at(const SearchScope& scope, LaneId lane, Time begin) {
  std::vector<Hit> hits;
  const CallTree& tree = scope.index.trace().contexts;
  for (const OpenCall& call : calls_at(scope.index, scope.clocks, lane, begin)) {
    if (call.begin == begin && std::ranges::binary_search(scope.functions, tree[call.context].function) &&
        (scope.path.empty() || scope.index.trace().path(call.context) == scope.path))
      hits.push_back({begin, raw(lane), tree[call.context].depth, call.end.value_or(begin)});
  }
  return hits;
}

// A window cuts off the end of what it holds.
Time true_end(const SearchScope& scope, const OccurrenceFinder& finder, Occurrence found) {
  for (Time reach = 1; found.end >= found.begin + reach && reach <= scope.clocks.span();) {
    reach = 2 * (found.end - found.begin) + 1;
    walk_placed(scope, finder, found.lane, {found.begin, found.begin + reach}, [&](const Occurrence& one) {
      if (one.begin == found.begin && one.function == found.function) found.end = std::max(found.end, one.end);
    });
  }
  return found.end;
}

bool has_wanted_length(const SearchScope& scope, Time length) {
  return static_cast<std::uint64_t>(length) >= scope.shortest && static_cast<std::uint64_t>(length) <= scope.longest;
}

// Visits those that begin in the window and have a wanted length. Their ends are true only `with_ends`.
template <class Visit>
void walk_whole(const SearchScope& scope, const OccurrenceFinder& finder, LaneId lane, Window window, bool with_ends,
                Visit visit) {
  window = {std::max({window.begin, scope.window.begin, Time{-1}}),
            std::min({window.end, scope.window.end, scope.clocks.span() + 1})};
  if (window.begin >= window.end) return;
  with_ends = with_ends || scope.shortest > 0 || scope.longest < std::numeric_limits<std::uint64_t>::max();
  walk_placed(scope, finder, lane, {window.begin - 1, window.end}, [&](Occurrence one) {
    if (one.begin < window.begin) return;
    if (with_ends && one.end == window.end) one.end = true_end(scope, finder, one);
    if (has_wanted_length(scope, one.end - one.begin)) visit(one);
  });
}

std::optional<Hit> hit_beginning_with(const SearchScope& scope, const Hit& place, bool forward) {
  const auto lane = static_cast<LaneId>(place.lane);
  if (place.lane < 0 || std::ranges::count(scope.lanes, lane) == 0) return std::nullopt;
  std::vector<Hit> hits = hits_at(scope, lane, place.begin);
  std::erase_if(hits, [&](const Hit& one) {
    return (forward ? one.depth <= place.depth : one.depth >= place.depth) ||
           !has_wanted_length(scope, one.end - one.begin);
  });
  if (hits.empty()) return std::nullopt;
  return forward ? hits.front() : hits.back();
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
std::optional<Hit> neighbouring_hit(const SearchScope& scope, const Hit& place, bool forward) {
  if (const std::optional<Hit> nested = hit_beginning_with(scope, place, forward); nested && place.depth > 0)
    return nested;
  const OccurrenceFinder finder(scope.index.trace(), scope.functions, scope.path);
  const Time span = scope.clocks.span();
  const Time time = std::clamp<Time>(place.begin, -1, span + 1);
  const auto key = [&](Time begin, std::int64_t number) {
    return forward ? std::pair(begin, number) : std::pair(-begin, -number);
  };
  const auto key_of = [&](const Occurrence& one) { return key(one.begin, raw(one.lane)); };
  for (Time reach = span / 65'536 + 1;; reach = std::min(reach, time_limit / 16) * 8) {
    const Window window = forward ? Window{time, time + reach} : Window{time - reach, time + 1};
    std::vector<std::optional<Occurrence>> nearest(scope.lanes.size());
    parallel_for(nearest.size(), [&](std::size_t at) {
      walk_whole(scope, finder, scope.lanes[at], window, false, [&](const Occurrence& one) {
        if (key_of(one) > key(time, place.lane) && (!nearest[at] || key_of(one) < key_of(*nearest[at])))
          nearest[at] = one;
      });
    });
    std::erase_if(nearest, [](const auto& one) { return !one; });
    if (!nearest.empty()) {
      const Occurrence found = **std::ranges::min_element(nearest, {}, [&](const auto& one) { return key_of(*one); });
      const Hit edge{found.begin, raw(found.lane), forward ? 0 : std::numeric_limits<std::uint32_t>::max()};
      Hit hit = hit_beginning_with(scope, edge, forward).value_or(Hit{found.begin, raw(found.lane), 0, found.begin});
      if (hit.end == hit.begin) hit.end = true_end(scope, finder, found);
      return hit;
    }
    if (reach > std::min(span + 2, time_limit / 4)) return std::nullopt;
  }
}

HitCount count_hits(const SearchScope& scope, const Hit& place) {
  const OccurrenceFinder finder(scope.index.trace(), scope.functions, scope.path);
  std::vector<HitCount> by_lane(scope.lanes.size());
  parallel_for(by_lane.size(), [&](std::size_t at) {
    walk_whole(scope, finder, scope.lanes[at], {}, false, [&](const Occurrence& one) {
      ++by_lane[at].all;
      if (std::pair(one.begin, std::int64_t{raw(one.lane)}) < std::pair(place.begin, place.lane))
        ++by_lane[at].until_place;
    });
  });
  HitCount count;
  for (const HitCount& one : by_lane) count = {count.all + one.all, count.until_place + one.until_place};
  for (std::optional<Hit> outer = place; place.lane >= 0 && outer; outer = hit_beginning_with(scope, *outer, false))
    ++count.until_place;
  return count;
}

Lengths lengths_of(const SearchScope& scope) {
  const OccurrenceFinder finder(scope.index.trace(), scope.functions, scope.path);
  PerWorker<Lengths> workers;
  parallel_for(scope.lanes.size(), [&](std::size_t at) {
    Lengths& lengths = workers.local();
    walk_whole(scope, finder, scope.lanes[at], {}, true, [&](const Occurrence& one) {
      const auto length = static_cast<std::uint64_t>(one.end - one.begin);
      lengths.all.add(length);
      ++lengths.counts.at(bin_of(length));
    });
  });
  return workers.merged();
}

}  // namespace ranksight
