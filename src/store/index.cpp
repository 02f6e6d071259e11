#include "store/index.hpp"

#include "store/definitions.hpp"
#include "store/replay.hpp"

namespace ranksight {

void Index::read_lanes() {
  read_outline(container_, trace_);
  if (!container_.section("HEAP").value_or("").empty()) trace();  // their ranks belong to the outline
  if (trace_.timeline == Timeline::summed) trace();               // and so do the numbers of its calls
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

void Index::replay(Consumer& consumer, const Selection& selection, const Clocks& clocks, const Window& window,
                   Progress& progress) const {
  const LaneTable& lanes = trace().lanes;
  const Needs needs = consumer.needs();
  progress.start(lanes.size());
  parallel_for(lanes.size(), [&](std::size_t number) {
    const LaneId id = lanes.all()[number];
    if (selection.includes(lanes[id])) replay_lane(lane(id), clocks.of(id).local(window), needs, consumer.local());
    progress.advance(1);
  });
}

}  // namespace ranksight
