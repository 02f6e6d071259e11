#include "read/flight_recorder/timeline.hpp"

#include <fmt/format.h>

#include "base/json_text.hpp"

namespace ranksight::flight_recorder {

RankTimeline::RankTimeline(const Catalogue& catalogue, const RankLog& log, Reading& reading, LaneSorter& sorter)
    : catalogue_(catalogue), reading_(reading), sorter_(sorter), free_from_(log.groups.size()) {
  for (const GroupLog& group : log.groups) {
    lanes_.push_back(reading.trace.lanes.add({.rank = log.rank,
                                              .thread = std::max<std::int64_t>(group.slot, 0),
                                              .name = "process group " + catalogue[group.id].label,
                                              .tiebreak = lanes_.size()}));
  }
  if (lanes_.empty()) reading.trace.lanes.add({.rank = log.rank, .name = "no entries"});
}

void RankTimeline::add_ended(std::span<const Posted> all) {
  for (const Posted& posted : all) {
    if (posted.outcome == Outcome::open) {
      open_.push_back(posted);
    } else {
      add(posted, 0);
    }
  }
  flush();
}

void RankTimeline::add_open(Time end) {
  for (const Posted& posted : open_) add(posted, end);
  flush();
}

void RankTimeline::add(const Posted& posted, Time least_end) {
  const Call& call = catalogue_[posted.call];
  Time& free_from = free_from_[posted.group];
  const Time begin = std::max(posted.created, free_from);
  const Time end = std::clamp(begin + std::max<Time>(posted.duration, 0), least_end, time_limit);
  // Calls of no length are kept apart, so that each send lies in its own.
  free_from = end > begin || least_end > 0 ? end : std::min(end + 1, time_limit);
  has_durations_ = has_durations_ || posted.duration >= 0;
  const LaneId lane = lanes_[posted.group];
  states_.push_back({lane, {begin, end, call.function}});
  if (reading_.needs.annotations) annotate(posted, states_.back());
  if (call.kind != Call::Kind::send || posted.peer == no_rank || posted.outcome >= Outcome::failed) return;
  sends_.push_back({.time = begin,
                    .began = begin,
                    .bytes = posted.elements * call.element_size,
                    .lane = lane,
                    .site = call.site,
                    .peer = posted.peer});
}

void RankTimeline::annotate(const Posted& posted, const LaneState& placed) {
  constexpr auto outcomes = std::to_array<std::string_view>({"finished", "over", "failed", "open"});
  const Call& call = catalogue_[posted.call];
  std::string values =
      fmt::format(R"({{"state":"{}","elements":{})", outcomes.at(raw(posted.outcome)), posted.elements);
  if (!call.type.empty()) values += R"(,"type":)" + json_string(call.type);
  if (call.kind == Call::Kind::collective) values += fmt::format(R"(,"sequence":{})", posted.sequence);
  if (posted.peer != no_rank) values += fmt::format(R"(,"peer":{})", posted.peer);
  if (!call.place.empty()) values += R"(,"place":)" + json_string(call.place);
  values += '}';
  const LaneAnnotation details{placed.lane, {.begin = placed.state.begin, .end = placed.state.end, .values = values}};
  sorter_.annotate({&details, 1});
}

void RankTimeline::flush() {
  sorter_.add(states_, sends_);
  states_ = std::vector<LaneState>();
  sends_ = std::vector<Transfer>();
}

}  // namespace ranksight::flight_recorder
