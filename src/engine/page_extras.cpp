#include "engine/page_extras.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "engine/parts.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_illustrated = 4;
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

// A finding that holds all through the run is shown by a stretch from the middle.
void add_pictures(const Verdict& verdict, Run& run, PageExtras& extras) {
  const Window whole = run.window();
  extras.whole = drawn_once(whole, run.selection(), run);
  std::optional<Time> length = extras.whole.is_whole ? close_up_length(extras.whole, verdict.iterations) : std::nullopt;
  run.relay(length);
  const Time middle = whole.begin + (whole.end - whole.begin) / 2;
  const Window typical = length ? Window{middle, middle + std::clamp<Time>(*length, 1, whole.end - middle)} : whole;
  for (std::size_t at = 0; at < std::min(verdict.findings.size(), most_illustrated); ++at) {
    const Focus& focus = verdict.findings[at].focus;
    const Window near = focus.window.value_or(typical);
    const Window window{std::max(whole.begin, near.begin), std::min(whole.end, near.end)};
    const Selection ranks(focus.around ? focus.around->text() : run.request().ranks, run.request().hosts);
    if (window.begin >= window.end || ranks.lanes(run.trace().lanes).empty()) continue;
    if (focus.window || focus.around || (at == 0 && verdict.findings[at].saving))
      extras.pictures[at] = drawn_once(window, ranks, run);
  }
  if (length && extras.pictures.empty())
    extras.close_up = drawn_once(typical, first_ranks(extras.whole.rows, run.trace().lanes), run);
}

// The lines' sampled times are the whole run's, so those of the calls are too.
void add_listings(const Report& report, Run& run, PageExtras& extras) {
  constexpr std::uint64_t most_lines = 30;
  const CallSites calls = call_sites_of(run, {});
  std::set<std::pair<std::string, std::uint64_t>> shown;
  const auto list = [&](std::string_view function, std::string_view place) {
    Listing listing = listing_of(function, place, run.trace(), calls, run.source_access(), most_lines);
    return listing.file.empty() || !shown.emplace(listing.file, listing.line).second
               ? std::nullopt
               : std::optional(std::move(listing));
  };
  for (std::size_t at = 0; at < std::min(report.verdict.findings.size(), most_illustrated); ++at) {
    const Focus& focus = report.verdict.findings[at].focus;
    if (std::optional<Listing> listing = list(focus.function.value_or(""), focus.place)) extras.listings[at] = *listing;
  }
  for (const ProfileRow& row :
       std::span(report.profile.rows).first(std::min<std::size_t>(report.profile.rows.size(), 12))) {
    const std::string& name = row.function_in(run.trace()).name;
    const std::optional<Listing> listing = extras.heaviest.size() < most_illustrated ? list(name, "") : std::nullopt;
    if (listing && listing->withheld == Withheld::no) extras.heaviest.emplace_back(name, *listing);
  }
}

}  // namespace

PageExtras page_extras_of(const Report& report, Run& run) {
  PageExtras extras;
  if (report.is_of_fabric_alone || run.selection().lanes(run.trace().lanes).empty()) return extras;
  extras.tree = run.profile(true);
  if (run.trace().has_times()) add_pictures(report.verdict, run, extras);
  if (run.trace().recorded && run.trace().has_times() && run.leads()) add_listings(report, run, extras);
  return extras;
}

}  // namespace ranksight
