#include "causes/coverage.hpp"

#include <algorithm>

#include "model/unrecorded.hpp"

namespace ranksight {
namespace {

// A rank that is left out may be the culprit, so that must pay well: this many times the ranks' judged time.
constexpr int gain_worth_leaving_out = 4;

Holes united(std::span<const Window> some, std::span<const Window> more) {
  Holes all(some.size() + more.size());
  std::ranges::merge(some, more, all.begin(), {}, &Window::begin, &Window::begin);
  Holes joined;
  for (const Window& hole : all) {
    if (joined.empty() || hole.begin > joined.back().end) joined.push_back(hole);
    joined.back().end = std::max(joined.back().end, hole.end);
  }
  return joined;
}

}  // namespace

Time time_outside(std::span<const Window> holes, const Window& within) {
  Time time = within.end - within.begin;
  for (auto hole = std::ranges::upper_bound(holes, within.begin, {}, &Window::end);
       hole != holes.end() && hole->begin < within.end; ++hole)
    time -= within.clamp(hole->end) - within.clamp(hole->begin);
  return time;
}

Coverage::Coverage(const Trace& trace, const Clocks& clocks, std::span<const RankPause> untraced,
                   std::span<const std::uint32_t> selected, const Window& run)
    : has_pauses_(!untraced.empty() || (trace.recorded && !trace.recorded->pauses.empty())),
      ends_early_(trace.has_times() && has_lost_ends(trace)) {
  const std::span<const RankPause> summed = trace.recorded ? trace.recorded->holes : std::span<const RankPause>();
  if (!has_pauses_ && !ends_early_ && summed.empty()) return;
  const LaneTable& lanes = trace.lanes;
  own_.resize(lanes.ranks().size());
  const auto for_each = [&](std::span<const RankPause> pauses, auto visit) {
    for (const RankPause& pause : pauses) {
      const std::size_t rank = lanes.position_of(pause.rank);
      if (rank >= lanes.ranks().size()) continue;
      const RankClock clock = clocks.of(lanes.lanes_at(rank).front());
      visit(rank, Window{clock.place(pause.begin), std::max(clock.place(pause.begin), clock.place(pause.end))});
    }
  };
  for_each(trace.recorded ? trace.recorded->pauses : untraced,
           [&](std::size_t rank, const Window& hole) { own_[rank].push_back(hole); });
  for (const std::uint32_t rank : selected) {
    const LaneId main = lanes.lanes_at(rank).front();
    const Extent& extent = lanes[main].extent;
    if (ends_early_) own_[rank].push_back({extent.empty() ? 0 : clocks.of(main).place(extent.last), Window{}.end});
    std::ranges::sort(own_[rank], {}, &Window::begin);
    own_[rank] = united(own_[rank], {});
  }
  if (selected.empty() || (!ends_early_ && summed.empty() && trace.recorded && trace.recorded->is_paused_alike)) return;
  // Start-up is recorded on all ranks, and says nothing of them.
  const Time start = trace.recorded ? clocks.of(lanes.lanes_at(0).front()).place(trace.recorded->start_up_end) : 0;
  share_holes({selected.begin(), selected.end()}, {run.clamp(start), run.end});
  Holes of_sums;
  for_each(summed, [&](std::size_t rank, const Window& hole) {
    if (std::ranges::binary_search(selected, rank) && !leaves_out(static_cast<std::uint32_t>(rank)))
      of_sums.push_back(hole);
  });
  std::ranges::sort(of_sums, {}, &Window::begin);
  const Time before = time_outside(shared_, run);
  shared_ = united(shared_, of_sums);
  summed_ = before - time_outside(shared_, run);
}

void Coverage::share_holes(std::vector<std::uint32_t> ranks, const Window& run) {
  std::vector<Time> recorded(own_.size());
  for (const std::uint32_t rank : ranks) recorded[rank] = time_outside(own_[rank], run);
  std::ranges::stable_sort(ranks, std::greater(), [&](std::uint32_t rank) { return recorded[rank]; });
  std::size_t kept = 0;
  Int128 most = -1;
  for (std::size_t count = 1; count <= ranks.size(); ++count) {
    shared_ = united(shared_, own_[ranks[count - 1]]);
    const Int128 judged =
        Int128{time_outside(shared_, run)} * count * (count == ranks.size() ? gain_worth_leaving_out : 1);
    if ((count > 1 || ranks.size() == 1) && judged >= most) std::tie(kept, most) = std::pair(count, judged);
  }
  shared_.clear();
  for (const std::uint32_t rank : std::span(ranks).first(kept)) shared_ = united(shared_, own_[rank]);
  left_out_.assign(ranks.begin() + static_cast<std::ptrdiff_t>(kept), ranks.end());
  std::ranges::sort(left_out_);
  own_.clear();
}

}  // namespace ranksight
