#include "store/index_writer.hpp"

#include "store/lane_encoder.hpp"
#include "store/stored_clocks.hpp"
#include "store/zoom_levels.hpp"

namespace ranksight {
namespace {

void write_events(const ReadRun& read, const Workspace& workspace, Progress& progress, ContainerWriter& writer) {
  Trace trace;
  SpillFile file(workspace);
  SpillFile* const shared_file = &file;
  Accumulated<Stash> stashes(shared_file);
  read(trace, stashes);

  progress.enter("indexing");
  const Stash& stash = stashes.merged();
  const StoredIds ids(trace);
  const std::span<const LaneId> lanes = trace.lanes.all();
  PerWorker<LaneEncoder> encoders([&] { return std::make_unique<LaneEncoder>(stash, ids); });
  std::vector<std::uint32_t> readers;
  readers.reserve(lanes.size());
  for (const LaneId lane : lanes) readers.push_back(trace.lanes[lane].reader);
  team_of(workspace).broadcast(readers);  // the leader may have read alone
  const Shares shares(team_of(workspace), std::move(readers));
  std::vector<LaneLayout> layouts(shares.count());
  const std::vector<Stretch> bodies = write_in_order(
      shares, workspace, progress, writer,
      [&](std::size_t number, SpillBuffer& out) { layouts[number] = encoders.local().encode(lanes[number], out); });
  shares.pool(layouts);
  for (std::size_t number = 0; number < layouts.size(); ++number) layouts[number].body = bodies[number];

  std::string table;
  ByteWriter out(table);
  for (const LaneLayout& layout : layouts) layout.write(out);
  writer.add_section("EVTS", table);
  write_definitions(trace, ids, writer);
}

}  // namespace

Graph write_index(const ReadRun& read, const Workspace& workspace, Progress& progress, ContainerWriter& writer,
                  bool with_levels) {
  write_events(read, workspace, progress, writer);
  const Index index(writer);
  const Trace& trace = index.trace();
  Graph graph = graph_of(index, workspace, progress);
  const ClockRepair repair = repair_clocks(graph, trace);
  write_clock_repair(repair, writer);
  if (with_levels) {
    write_zoom_levels({index, Clocks(trace.lanes, repair.corrections), Colouring::by_function(trace, 0),
                       Rows::of_every_lane(trace.lanes)},
                      workspace, progress, writer);
  }
  return graph;
}

}  // namespace ranksight
