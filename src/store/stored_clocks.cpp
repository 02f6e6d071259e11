#include "store/stored_clocks.hpp"

#include <cmath>

#include "graph/sync_collector.hpp"

namespace ranksight {

Graph graph_of(const Index& index, const Workspace& workspace, Progress& progress) {
  const Trace& trace = index.trace();
  progress.enter("matching");
  const SyncRoom room(workspace, progress);
  Accumulated<SyncCollector> collector(trace, room);
  if (trace.timeline == Timeline::instrumented)
    index.replay(collector, {}, Clocks(trace.lanes), {}, progress, team_of(workspace));
  return collector.merged().result(index.rank_shares(team_of(workspace)));
}

void write_clock_repair(const ClockRepair& repair, ContainerWriter& writer) {
  std::string bytes;
  ByteWriter out(bytes);
  out.varint(repair.impossible_before);
  out.varint(repair.impossible_after);
  for (const ClockCorrection& correction : repair.corrections) {
    out.little(correction.offset);
    out.little(correction.drift);
    out.little(correction.anchor);
  }
  writer.add_section("CLCK", bytes);
}

ClockRepair read_clock_repair(const Index& index) {
  const std::optional<std::string_view> section = index.container().section("CLCK");
  if (!section) return {};
  return index.container().decoding([&] {
    ByteReader in(*section);
    ClockRepair repair{{}, in.varint(), in.varint()};
    while (!in.at_end()) {
      const ClockCorrection correction{in.little<Time>(), in.little<double>(), in.little<Time>()};
      const bool sound =
          is_valid_time(correction.offset) && is_valid_time(correction.anchor) && std::abs(correction.drift) < 0.5;
      if (!sound) throw Malformed("a clock is out of range");
      repair.corrections.push_back(correction);
    }
    if (!repair.corrections.empty() && repair.corrections.size() != index.outline().lanes.ranks().size())
      throw Malformed("a clock is missing");
    return repair;
  });
}

}  // namespace ranksight
