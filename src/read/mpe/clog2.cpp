#include "read/mpe/clog2_drawer.hpp"
#include "read/mpe/mpe.hpp"

namespace ranksight::mpe {
namespace {

// MPE writes the definitions of its own states last, and they fit in this many blocks.
constexpr std::uint64_t closing_blocks = 4;

Definitions survey(Blocks& blocks, const Preamble& preamble, std::uint64_t first_block) {
  Definitions definitions(preamble);
  const auto visit = [&](const Record& record) {
    if (Definitions::takes(record.type)) definitions.add(record);
  };
  blocks.read(first_block, [](std::uint64_t /*block*/) {}, visit);
  return definitions;
}

void name_hosts(const Definitions& definitions, Canvas& canvas, LaneTable& lanes) {
  for (const auto& [rank, host] : definitions.hosts()) canvas.lane(rank, 0);
  for (std::uint32_t index = 0; index < lanes.size(); ++index) {
    Lane& lane = lanes.edit(LaneId{index});
    if (const auto found = definitions.hosts().find(lane.rank); found != definitions.hosts().end()) {
      lane.host = found->second;
    }
  }
}

bool is_clog2(const Input& input) { return input.head().starts_with("CLOG-0"); }

// One pass will do if every definition comes before its use or at the very end. Else a first pass collects them.
void read_clog2(std::span<const Input> inputs, Reading& reading) {
  const Input& input = only_log(inputs);
  const File file = input.seekable(reading.workspace, reading.trace.diagnostics);
  const Preamble preamble = read_preamble(file, input.name());
  Blocks blocks(file, preamble);
  Canvas canvas(reading);
  Definitions definitions = survey(blocks, preamble, blocks.count() - std::min(blocks.count(), closing_blocks));
  reading.progress.start(file.size());
  if (!draw_records(blocks, preamble, definitions, Knowledge::partial, canvas, reading)) {
    canvas.clear();
    definitions = survey(blocks, preamble, 0);
    reading.progress.start(file.size());
    draw_records(blocks, preamble, definitions, Knowledge::complete, canvas, reading);
  }
  name_hosts(definitions, canvas, reading.trace.lanes);
  canvas.write_lanes();
}

}  // namespace

const Format clog2_format{"clog2", is_clog2, read_clog2};

}  // namespace ranksight::mpe
