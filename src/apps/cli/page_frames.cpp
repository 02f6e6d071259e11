#include "apps/cli/page_frames.hpp"

#include <algorithm>
#include <limits>

namespace ranksight {
namespace {

constexpr Time close_up_steps = 5;
constexpr std::size_t close_up_lanes = 16;
constexpr std::size_t most_distinct_steps = 30;

Frame drawn_once(const Window& window, const Selection& selection, const Options& options, Session& session) {
  // Zoom levels would cost more than the one frame.
  FrameEngine engine(session.index(), session.clocks(), selection, options.workspace, session.progress(),
                     std::numeric_limits<double>::infinity());
  Frame frame;
  engine.draw(page_frame_question(window), frame);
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

// `arguments` are pairs of a shared option and its value.
Options with_arguments(Options options, std::span<const std::string> arguments) {
  for (const Flag& flag : options.flags()) {
    for (std::size_t at = 0; at + 1 < arguments.size(); at += 2) {
      if (arguments[at] == flag.names) flag.take(arguments[at + 1]);
    }
  }
  return options;
}

}  // namespace

PageFrames draw_page_frames(const Verdict& verdict, const Options& options, Session& session) {
  PageFrames frames;
  if (!session.trace().has_times() || session.selection().lanes(session.trace().lanes).empty()) return frames;
  const Window whole = session.window();
  frames.whole = drawn_once(whole, session.selection(), options, session);

  const auto finding = std::ranges::find_if(
      verdict.findings, [](const Finding& one) { return one.command == "frame" && !one.arguments.empty(); });
  if (finding != verdict.findings.end()) {
    const Options near = with_arguments(options, finding->arguments);
    const Window window{std::max(whole.begin, near.window.begin), std::min(whole.end, near.window.end)};
    if (window.begin >= window.end) return frames;
    frames.close_up = drawn_once(window, {near.ranks, near.hosts}, options, session);
    frames.close_up_title =
        finding == verdict.findings.begin() ? "Close-up of the first finding" : "Close-up of a finding";
    return frames;
  }
  Team& team = *options.workspace.team;
  std::optional<Time> length = team.leads() ? close_up_length(frames.whole, verdict.iterations) : std::nullopt;
  team.broadcast(length);
  if (length) {
    const Time middle = whole.begin + (whole.end - whole.begin) / 2;
    frames.close_up = drawn_once({middle, middle + std::clamp<Time>(*length, 1, whole.end - middle)},
                                 first_ranks(frames.whole.rows, session.trace().lanes), options, session);
    frames.close_up_title = "Close-up of the middle of the run";
  }
  return frames;
}

}  // namespace ranksight
