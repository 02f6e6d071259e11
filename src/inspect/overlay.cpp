#include "inspect/overlay.hpp"

#include <map>
#include "graph/message_sample.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_arrows = 400;
constexpr std::size_t most_calls_looked_at = 40'000;
constexpr std::size_t most_annotation_blocks = 200;
constexpr std::size_t most_notes = 5000;

std::vector<Arrow> bundled(const std::vector<Arrow>& arrows, const OverlayScope& scope, std::size_t stride) {
  constexpr double bands = 8;
  constexpr double slices = 24;
  struct Sums {
    double from_place = 0, to_place = 0, begin = 0, end = 0, count = 0;
  };
  const auto band_of = [&](double place) {
    return static_cast<int>(place * bands / static_cast<double>(scope.lanes.size()));
  };
  std::map<std::tuple<int, int, int>, Sums> bundles;
  for (const Arrow& one : arrows) {
    const double slice = slices * share(one.end - scope.window.begin, scope.window.end - scope.window.begin);
    Sums& sums = bundles[{band_of(one.from_place), band_of(one.to_place), static_cast<int>(slice)}];
    sums = {sums.from_place + one.from_place, sums.to_place + one.to_place, sums.begin + static_cast<double>(one.begin),
            sums.end + static_cast<double>(one.end), sums.count + 1};
  }
  std::vector<Arrow> means;
  means.reserve(bundles.size());
  for (const auto& [key, sums] : bundles) {
    means.push_back({sums.from_place / sums.count, sums.to_place / sums.count,
                     static_cast<Time>(sums.begin / sums.count), static_cast<Time>(sums.end / sums.count),
                     static_cast<std::uint64_t>(sums.count) * stride});
  }
  std::ranges::stable_sort(means, std::greater(), &Arrow::count);
  means.resize(std::min(means.size(), most_arrows));
  return means;
}

// The lanes of the ranks in the picture.
std::vector<LaneWindow> receivers_in(const OverlayScope& scope) {
  const LaneTable& table = scope.index.trace().lanes;
  // A message that is sent in the window may arrive after it.
  const Window arrivals{scope.window.begin, scope.window.end + (scope.window.end - scope.window.begin) / 4};
  std::vector<LaneWindow> receivers;
  for (const auto& [rank, place] : scope.first_places) {
    const Window local = scope.clocks.of(scope.lanes[place]).local(arrivals);
    for (const LaneId lane : table.lanes_at(table.position_of(rank))) receivers.push_back({table[lane].number, local});
  }
  return receivers;
}

// Of the lane itself or, if that is not in the picture, of its rank.
std::optional<std::size_t> place_of_lane(const OverlayScope& scope, std::uint32_t number) {
  const LaneTable& table = scope.index.trace().lanes;
  const LaneId lane = table.all()[number];
  const std::optional<std::size_t> first = scope.place_of(table[lane].rank);
  if (!first || lane < scope.lanes[*first]) return first;
  const std::size_t place = *first + raw(lane) - raw(scope.lanes[*first]);
  return place < scope.lanes.size() && scope.lanes[place] == lane ? place : first;
}

struct FlowPoint {
  Time time;
  std::size_t place;
  auto operator<=>(const FlowPoint&) const = default;
};

void join_flows(std::map<std::uint64_t, std::vector<FlowPoint>>& points, Notes& notes) {
  for (auto& [id, flow] : points) {
    std::ranges::sort(flow);
    for (std::size_t at = 1; at < flow.size(); ++at) {
      notes.flows.push_back({static_cast<double>(flow[at - 1].place), static_cast<double>(flow[at].place),
                             flow[at - 1].time, flow[at].time});
    }
  }
}

bool is_note(AnnotationKind kind, bool with_tracks) {
  const bool is_track = kind == AnnotationKind::counter || kind == AnnotationKind::async_span;
  return kind == AnnotationKind::instant || (is_track && with_tracks);
}

// The lanes whose annotations belong in the picture, each with its place.
std::vector<std::pair<LaneId, std::size_t>> annotated_lanes(const OverlayScope& scope) {
  const LaneTable& table = scope.index.trace().lanes;
  std::vector<std::pair<LaneId, std::size_t>> lanes;
  lanes.reserve(scope.lanes.size());
  for (std::size_t place = 0; place < scope.lanes.size(); ++place) lanes.emplace_back(scope.lanes[place], place);
  for (const LaneId side : table.all().subspan(table.shown().size())) {
    if (const std::optional<std::size_t> place = scope.place_of(table[side].rank)) lanes.emplace_back(side, *place);
  }
  return lanes;
}

// A counter keeps its value until its next sample.
void add_earlier_counters(const OverlayScope& scope, LaneId id, std::size_t place, Notes& found) {
  constexpr std::size_t most_blocks = 32;
  const StoredLane lane = scope.index.lane(id);
  const RankClock clock = scope.clocks.of(id);
  const std::vector<RowBlock> blocks =
      lane.row_blocks<Annotation>(clock.local(Window{-time_limit, scope.window.begin}));
  std::map<std::string, Note> latest;
  std::vector<Annotation> rows;
  std::string texts;
  for (const RowBlock& block : std::span(blocks).last(std::min(blocks.size(), most_blocks))) {
    lane.read(block, rows, texts);
    for (const Annotation& row : rows) {
      const Time time = clock.place(row.begin);
      if (row.kind != AnnotationKind::counter || time >= scope.window.begin) continue;
      Note& note = latest[std::string(row.name)];
      if (note.values.empty() || time >= note.time.begin)
        note = {place, row.kind, {time, time}, std::string(row.name), std::string(row.values)};
    }
  }
  for (auto& [name, note] : latest) found.notes.push_back(std::move(note));
}

}  // namespace

std::optional<std::size_t> OverlayScope::place_of(Rank rank) const {
  const auto found = first_places.find(rank);
  return found == first_places.end() ? std::nullopt : std::optional(found->second);
}

std::map<Rank, std::size_t> OverlayScope::places_of_ranks() const {
  std::map<Rank, std::size_t> places;
  for (std::size_t place = 0; place < lanes.size(); ++place)
    places.try_emplace(places.end(), index.trace().lanes[lanes[place]].rank, place);
  return places;
}

Arrows message_arrows(const OverlayScope& scope, const Graph& graph) {
  if (graph.matched + graph.guessed == 0) return {};
  const auto [messages, stride] = sample_messages(graph, receivers_in(scope), most_calls_looked_at);
  Arrows found;
  for (const SampledMessage& message : messages) {
    const std::optional<std::size_t> from = place_of_lane(scope, message.from);
    const std::optional<std::size_t> to = place_of_lane(scope, message.to);
    if (!from || !to) continue;
    const Arrow arrow{static_cast<double>(*from), static_cast<double>(*to),
                      scope.clocks.of(scope.lanes[*from]).place(message.sent),
                      scope.clocks.of(scope.lanes[*to]).place(message.received)};
    if (arrow.begin < scope.window.end && arrow.end >= scope.window.begin) found.arrows.push_back(arrow);
  }
  found.total = found.arrows.size() * stride;
  found.are_bundled = stride > 1 || found.arrows.size() > most_arrows;
  if (found.are_bundled) found.arrows = bundled(found.arrows, scope, stride);
  return found;
}

Notes notes_in(const OverlayScope& scope, bool with_tracks) {
  Notes found;
  std::map<std::uint64_t, std::vector<FlowPoint>> flows;
  std::vector<Annotation> rows;
  std::string texts;
  const auto add = [&](const Annotation& row, const RankClock& clock, std::size_t place) {
    const Window time{clock.place(row.begin), clock.place(row.end)};
    if (row.kind >= AnnotationKind::flow_start) flows[row.id].push_back({time.begin, place});
    if (time.begin < scope.window.end && time.end >= scope.window.begin && is_note(row.kind, with_tracks))
      found.notes.push_back({place, row.kind, time, std::string(row.name), std::string(row.values)});
  };
  std::size_t blocks = 0;
  for (const auto& [id, place] : annotated_lanes(scope)) {
    if (with_tracks) add_earlier_counters(scope, id, place, found);
    const StoredLane lane = scope.index.lane(id);
    const RankClock clock = scope.clocks.of(id);
    for (const RowBlock& block : lane.row_blocks<Annotation>(clock.local(scope.window))) {
      if (++blocks > most_annotation_blocks || found.notes.size() > most_notes) return {.are_too_many = true};
      lane.read(block, rows, texts);
      for (const Annotation& row : rows) add(row, clock, place);
    }
  }
  join_flows(flows, found);
  std::erase_if(found.flows,
                [&](const Arrow& one) { return one.begin >= scope.window.end || one.end < scope.window.begin; });
  // More would be a black band. A call's own links lead to its other end.
  constexpr std::size_t most_flows = 120;
  found.are_too_many = found.flows.size() > most_flows;
  if (found.are_too_many) found.flows.clear();
  return found;
}

}  // namespace ranksight
