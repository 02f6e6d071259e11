#include "engine/page_frames.hpp"

#include "engine/run.hpp"

#include <algorithm>
#include <limits>

namespace ranksight {
namespace {

constexpr Time close_up_steps = 5;
constexpr std::size_t close_up_lanes = 16;
constexpr std::size_t most_distinct_steps = 30;

Frame drawn_once(const Window& window, const Selection& selection, Run& run) {
  // Zoom levels would cost more than the one frame.
  FrameEngine engine(run.index(), run.clocks(), selection, run.request().workspace, run.progress(),
                     std::numeric_limits<double>::infinity());
  Frame frame;
  engine.draw({.window = window, .width = 1024, .rule = GridRule::at_most, .height = 128}, frame);
  return frame;
}

// The length of a stretch in which calls can be told apart, if they cannot in the whole.
std::optional<Time> close_up_length(const Frame& whole, const std::optional<Iterations>& steps) {
  if (steps && steps->count > most_distinct_steps) return close_up_steps * steps->mean_length;
  std::size_t changes = 0;
  for (std::size_t cell = 1; cell < whole.cells.size(); ++cell)
    changes += whole.cells[cell] != whole.cells[cell - 1] ? 1U : 0U;
  if (changes <= whole.cells.size() / 8) return std::nullopt;
  return whole.cell * static_cast<Time>(whole.columns / 16);
}

Selection first_ranks(const Rows& rows, const LaneTable& lanes) {
  std::vector<Rank> ranks;
  for (const LaneId lane : std::span(rows.lanes).first(std::min(close_up_lanes, rows.lanes.size()))) {
    if (ranks.empty() || ranks.back() != lanes[lane].rank) ranks.push_back(lanes[lane].rank);
  }
  return {rank_list_text(ranks), ""};
}

}  // namespace

PageFrames draw_page_frames(const Verdict& verdict, Run& run) {
  PageFrames frames;
  if (!run.trace().has_times() || run.selection().lanes(run.trace().lanes).empty()) return frames;
  const Window whole = run.window();
  frames.whole = drawn_once(whole, run.selection(), run);
  const auto finding =
      std::ranges::find_if(verdict.findings, [](const Finding& one) { return one.focus.window || one.focus.around; });
  if (finding != verdict.findings.end()) {
    const Focus& focus = finding->focus;
    const Window near = focus.window.value_or(whole);
    const Window window{std::max(whole.begin, near.begin), std::min(whole.end, near.end)};
    if (window.begin >= window.end) return frames;
    frames.close_up =
        drawn_once(window, {focus.around ? focus.around->text() : run.request().ranks, run.request().hosts}, run);
    frames.shown_finding = finding - verdict.findings.begin();
    return frames;
  }
  std::optional<Time> length = frames.whole.is_whole ? close_up_length(frames.whole, verdict.iterations) : std::nullopt;
  run.relay(length);
  if (length) {
    const Time middle = whole.begin + (whole.end - whole.begin) / 2;
    frames.close_up = drawn_once({middle, middle + std::clamp<Time>(*length, 1, whole.end - middle)},
                                 first_ranks(frames.whole.rows, run.trace().lanes), run);
  }
  return frames;
}

}  // namespace ranksight
