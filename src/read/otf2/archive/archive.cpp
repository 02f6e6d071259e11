#include "read/otf2/archive/archive.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <filesystem>
#include "base/error.hpp"
#include "read/flaws.hpp"
#include "read/otf2/archive/events.hpp"
#include "read/otf2/archive/locations.hpp"
#include "read/rank_roll.hpp"
#include "read/sharing.hpp"

namespace ranksight::otf2 {
namespace {

constexpr Flaw damaged_file{"damaged_file", "file", "damaged; all before the damage is kept"};
constexpr Flaw missing_events{"missing_file", "event file", "missing; each leaves a lane empty"};
constexpr Flaw lost_definitions{"lost_definitions", "definition file",
                                "missing or not whole, so names, ranks and times that rest on it may be wrong"};
constexpr Flaw unknown_timer{"unknown_timer", "", "the archive does not define its timer; a tick is taken as 1 ns"};

struct LocationFiles {
  FileState definitions = FileState::whole;
  FileState events = FileState::whole;
  bool has_records = false;
};

// By lane number. Each block of locations has a reader of its own, since libotf2 keeps a location's tables until its
// reader closes and takes longer over a location the more it has seen.
std::vector<LocationFiles> write_lanes(const std::string& anchor, const Reader& archive, const Catalogue& catalogue,
                                       Reading& reading) {
  const LaneTable& lanes = reading.trace.lanes;
  const EventReading events(catalogue, reading);
  const ReadersShare share = ReadersShare::of_lanes(reading, lanes.all(), [&](std::size_t number) {
    std::error_code failure;
    const std::uint64_t size =
        std::filesystem::file_size(archive.path_of(lanes[lanes.all()[number]].tiebreak, FileKind::events), failure);
    return failure ? 0 : size;
  });
  std::vector<LaneId> own;
  for (const std::uint32_t number : share.own()) own.push_back(lanes.all()[number]);
  const std::size_t block_size = std::clamp<std::size_t>(own.size() / (32 * worker_count()), 1, 64);
  std::vector<LocationFiles> files(lanes.size());
  const OwnShare noting(reading);
  reading.progress.start(own.size());
  const std::size_t most_readers = reading.workspace.memory / 2 / archive.memory_to_read();
  parallel_for((own.size() + block_size - 1) / block_size, most_readers, [&](std::size_t index) {
    const std::span<const LaneId> rest = std::span(own).subspan(index * block_size);
    const std::span<const LaneId> block = rest.first(std::min(block_size, rest.size()));
    std::vector<OTF2_LocationRef> locations;
    for (const LaneId id : block) locations.push_back(lanes[id].tiebreak);
    Reader reader(anchor);
    reader.select(locations);
    for (const LaneId id : block) {
      LocationFiles& states = files[lanes[id].number];
      states.definitions = reader.read_local_definitions(lanes[id].tiebreak);
      states.events = events.write_lane(reader, id);
      states.has_records = !lanes[id].extent.empty();
      reading.progress.advance(1);
    }
  });
  share.pool(files);
  return files;
}

void report_files(std::span<const LocationFiles> files, const Reader& reader, const Definitions& definitions,
                  Trace& trace) {
  const auto is_there = [](FileState state) { return state != FileState::missing; };
  const bool any_events = std::ranges::any_of(files, is_there, &LocationFiles::events);
  // An archive may do without local definitions altogether.
  const bool any_definitions = std::ranges::any_of(files, is_there, &LocationFiles::definitions);
  for (const LaneId id : trace.lanes.all()) {
    const Lane& lane = trace.lanes[id];
    const auto note = [&](const Flaw& flaw, FileKind kind) {
      trace.diagnostics.note(flaw, {lane.number, 1, reader.path_of(lane.tiebreak, kind)});
    };
    const LocationFiles& states = files[lane.number];
    if (states.events == FileState::missing) {
      if (definitions.locations.at(lane.tiebreak).claimed_events == 0) continue;
      if (!any_events) {
        throw Error(fmt::format("{}: the archive's event files are not in this folder. Copy it along with the anchor.",
                                reader.stem()));
      }
      note(missing_events, FileKind::events);
      continue;
    }
    if (states.events == FileState::cut) note(flaws::cut_file, FileKind::events);
    if (states.events == FileState::damaged) note(damaged_file, FileKind::events);
    if (states.definitions != FileState::whole && any_definitions) note(lost_definitions, FileKind::definitions);
  }
}

// A rank is missing if the events of its main thread are lost.
void warn_of_missing_ranks(std::span<const LocationFiles> files, const Definitions& definitions, Trace& trace) {
  RankRoll roll;
  for (std::size_t position = 0; position < trace.lanes.ranks().size(); ++position) {
    const Lane& lane = trace.lanes[trace.lanes.lanes_at(position).front()];
    const LocationFiles& states = files[lane.number];
    const bool is_idle =
        states.events == FileState::whole ||
        (states.events == FileState::missing && definitions.locations.at(lane.tiebreak).claimed_events == 0);
    roll.declare(lane.rank + 1);
    if (states.has_records || is_idle) roll.add_present(lane.rank);
  }
  roll.warn_of_missing(trace.diagnostics);
}

}  // namespace

void read_archive(const std::string& anchor, Reading& reading) {
  Trace& trace = reading.trace;
  Reader reader(anchor);
  const Definitions definitions = read_definitions(reader);
  if (definitions.state != FileState::whole) {
    const std::string path = reader.stem() + ".def";
    if (definitions.locations.empty()) {
      throw Error(fmt::format(
          "{}: the archive's definitions are cut short or damaged before the first location. Check that the job "
          "ended normally and that the copy is whole.",
          path));
    }
    trace.diagnostics.note(lost_definitions, {.text = path});
  }
  const bool has_timer = definitions.ticks_per_second != 0;
  if (!has_timer && !definitions.locations.empty()) trace.diagnostics.note(unknown_timer);

  add_lanes(definitions, trace.lanes);
  const Catalogue catalogue{definitions, TickScale(has_timer ? definitions.ticks_per_second : TickScale::giga),
                            Regions(definitions, trace), Communicators(definitions, trace.lanes)};
  const std::vector<LocationFiles> files = write_lanes(anchor, reader, catalogue, reading);
  report_files(files, reader, definitions, trace);
  warn_of_missing_ranks(files, definitions, trace);
}

}  // namespace ranksight::otf2
