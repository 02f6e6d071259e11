#include "analysis/find.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <tuple>

#include "base/units.hpp"

namespace ranksight {
namespace {

// An index's ids follow from names, so they may decide an order.
bool listed_before(const Occurrence& one, const Occurrence& other) {
  return std::tie(one.begin, one.lane, other.end, one.function) <
         std::tie(other.begin, other.lane, one.end, other.function);
}

void keep_earliest(std::vector<Occurrence>& occurrences, std::size_t most) {
  if (occurrences.size() <= most) return;
  std::ranges::nth_element(occurrences, occurrences.begin() + static_cast<std::ptrdiff_t>(most), listed_before);
  occurrences.resize(most);
}

void note_if_longest(const Occurrence& occurrence, Occurrences& found) {
  const auto length = static_cast<std::uint64_t>(occurrence.end - occurrence.begin);
  if (found.lengths.count == 0 || length > found.lengths.max ||
      (length == found.lengths.max && listed_before(occurrence, found.longest))) {
    found.longest = occurrence;
  }
}

}  // namespace

void Occurrences::add(const Occurrence& occurrence) {
  note_if_longest(occurrence, *this);
  lengths.add(static_cast<std::uint64_t>(occurrence.end - occurrence.begin));
  earliest.push_back(occurrence);
}

void Occurrences::merge(const Occurrences& other) {
  if (other.lengths.count == 0) return;
  note_if_longest(other.longest, *this);
  lengths.merge(other.lengths);
  earliest.insert(earliest.end(), other.earliest.begin(), other.earliest.end());
}

Occurrences find_occurrences(const Index& index, const Clocks& clocks, const FindQuestion& question,
                             const Workspace& workspace) {
  if (question.functions.empty()) return {};
  const std::uint64_t room = workspace.memory / (4 * sizeof(Occurrence));
  const OccurrenceFinder finder(index.trace(), question.functions);
  const std::vector<LaneId> lanes = question.selection.lanes(index.trace().lanes);
  std::atomic<std::uint64_t> total = 0;
  const auto refuse_if_too_many = [&](std::uint64_t count) {
    if (std::min<std::uint64_t>(count, question.most) <= room) return;
    throw UsageError(fmt::format(
        "more than {} do not fit in memory. List fewer with --top, --from, --until or --ranks, or raise --memory.",
        counted(room, "occurrence")));
  };

  PerWorker<Occurrences> workers;
  parallel_for(lanes.size(), [&](std::size_t at) {
    Occurrences& found = workers.local();
    const RankClock clock = clocks.of(lanes[at]);
    const StoredLane lane = index.lane(lanes[at]);
    std::uint64_t count = 0;
    finder.walk(lane, clock.local(question.window), [&](const Occurrence& one) {
      found.add({one.lane, one.function, question.window.clamp(clock.place(one.begin)),
                 question.window.clamp(clock.place(one.end))});
      if (found.earliest.size() / 2 > question.most) keep_earliest(found.earliest, question.most);
      if (++count % 4096 == 0) refuse_if_too_many(total + count);
    });
    refuse_if_too_many(total += count);
    if (count > 0) lane.release();
  });
  Occurrences found = std::move(workers.merged());
  keep_earliest(found.earliest, question.most);
  std::ranges::sort(found.earliest, listed_before);
  return found;
}

}  // namespace ranksight
