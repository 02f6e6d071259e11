#include "store/index.hpp"

#include "base/memory_limit.hpp"
#include "store/definitions.hpp"
#include "store/replay.hpp"

namespace ranksight {

void Index::read_lanes() {
  read_outline(container_, trace_);
  if (!container_.section("HEAP").value_or("").empty()) trace();  // their ranks belong to the outline
  if (container_.section("RECD")) trace();                        // and so do the sums of its calls, and its cores
  layouts_.reserve(trace_.lanes.size());
  container_.decoding([&] {
    ByteReader in(container_.required_section("EVTS"));
    while (layouts_.size() < trace_.lanes.size()) layouts_.push_back(LaneLayout::read(in));
  });
}

const Trace& Index::trace() const {
  std::call_once(names_read_, [this] { read_names(container_, trace_); });
  return trace_;
}

StoredLane Index::lane(LaneId id) const {
  note_jump();
  return {container_, layouts_.at(raw(id)), trace(), id};
}

std::uint64_t Index::bytes_of(std::span<const LaneId> lanes) const {
  std::uint64_t bytes = 0;
  for (const LaneId id : lanes) bytes += layouts_.at(raw(id)).body.size;
  return bytes;
}

Shares Index::rank_shares(Team& team) const {
  const LaneTable& lanes = trace_.lanes;
  return Shares::balanced(team, lanes.ranks().size(), [&](std::size_t rank) { return bytes_of(lanes.lanes_at(rank)); });
}

void Index::replay(Consumer& consumer, const Selection& selection, const Clocks& clocks, const Window& window,
                   Progress& progress, Team& team) const {
  const LaneTable& lanes = trace().lanes;
  const Needs needs = consumer.needs();
  const Shares ranks = rank_shares(team);
  std::vector<LaneId> own;
  std::ranges::copy_if(lanes.all(), std::back_inserter(own), [&](LaneId id) {
    const std::size_t rank = lanes.position_of(lanes[id].rank);
    return selection.includes(lanes[id]) && (rank < ranks.count() ? ranks.is_own(rank) : team.leads());
  });
  progress.start(own.size());
  parallel_for(own.size(), [&](std::size_t at) {
    replay_lane(lane(own[at]), clocks.of(own[at]).local(window), needs, consumer.local());
    progress.advance(1);
  });
}

}  // namespace ranksight
