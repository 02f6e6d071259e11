#include "read/perfetto/events/traces.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "read/perfetto/events/trace_file.hpp"

namespace ranksight::perfetto {
namespace {

constexpr Flaw no_track_events{"no_track_events", "file", "passed over for having no track events"};
constexpr Flaw separate_times{"separate_times", "file",
                              "beginning after the others have ended, so their clocks seem to differ"};

// Each host counts from its own start. Files whose clocks began apart are moved to that of the first.
// Empty for a file that does not tell the real time.
std::vector<std::optional<Int128>> shifts_of(std::span<const Input> inputs) {
  constexpr Time jitter = 1'000'000;
  std::vector<std::optional<Int128>> shifts(inputs.size());
  std::vector<Int128> hosts;  // their epochs, so that the files of one keep their exact distance
  for (std::size_t at = 0; at < inputs.size() && inputs.size() > 1; ++at) {
    const std::optional<Int128> epoch = epoch_of(inputs[at]);
    if (!epoch) continue;
    auto host = std::ranges::find_if(hosts, [&](Int128 one) { return one - *epoch < jitter && *epoch - one < jitter; });
    if (host == hosts.end()) host = hosts.insert(host, *epoch);
    shifts[at] = *host - hosts.front();
  }
  return shifts;
}

void check_for_events(std::span<const TraceFile> files, Diagnostics& diagnostics) {
  const TraceFile& first = files.front();
  if (std::ranges::none_of(files, &TraceFile::has_events)) {
    const std::string_view advice =
        first.has_ftrace
            ? "only the kernel's ftrace events, which ranksight does not read. Record with the data source "
              "track_event, or open it at ui.perfetto.dev"
            : "and ranksight reads no others. Check that the job ran with tracing on (for rocprofv3, "
              "--runtime-trace) and that the copy is whole";
    throw Error(fmt::format("{}: this Perfetto trace {}has no track events, {}.", first.place.text,
                            first.is_damaged ? "is cut or damaged and " : "", advice));
  }
  for (const TraceFile& file : files) {
    if (!file.has_events) diagnostics.note(no_track_events, file.place);
  }
}

void check_for_one_run(std::span<const TraceFile> files, std::span<const std::optional<Int128>> shifts,
                       Diagnostics& diagnostics) {
  constexpr Time widest_skew = 600'000'000'000;
  std::multimap<Time, std::size_t> by_begin;
  for (std::size_t at = 0; at < files.size(); ++at) {
    if (const Extent extent = files[at].extent(); !extent.empty()) by_begin.emplace(extent.first, at);
  }
  std::optional<std::size_t> last_to_end;
  for (const auto& [begin, at] : by_begin) {
    const Time end = last_to_end ? files[*last_to_end].extent().last : begin;
    const bool is_comparable = last_to_end && shifts[at] && shifts[*last_to_end];
    if (begin > end && is_comparable && (shifts[at] == shifts[*last_to_end] || Int128{begin} - end > widest_skew)) {
      throw Error(fmt::format("{} begins after {} has ended, so they are of two runs. Name the files of one run.",
                              files[at].place.text, files[*last_to_end].place.text));
    }
    if (begin > end) diagnostics.note(separate_times, files[at].place);
    if (files[at].extent().last >= end) last_to_end = at;
  }
}

void pair_begins_and_ends(std::span<const TraceFile> files, chrome::Pairs& pairs) {
  std::vector<Time> ends;
  std::vector<std::pair<std::size_t, LaneId>> lanes;
  for (const TraceFile& file : files) {
    for (const Track& track : file.tracks.all()) {
      for (const TrackLane& lane : track.lanes) lanes.emplace_back(ends.size(), lane.id);
    }
    ends.push_back(file.extent().last);
  }
  pairs.seal();
  parallel_for(lanes.size(), [&](std::size_t index) {
    const auto [file, lane] = lanes[index];
    pairs.pair_calls(lane, ends[file], files[file].place);
  });
  parallel_for(files.size(), [&](std::size_t file) { pairs.pair_spans(file, ends[file]); });
}

}  // namespace

void read_traces(std::span<const Input> inputs, Reading& reading) {
  Destination destination{reading};
  std::vector<TraceFile> files(inputs.size());
  const std::vector<std::optional<Int128>> shifts = shifts_of(inputs);
  parallel_for(inputs.size(), [&](std::size_t index) {
    files[index].place = {index, 0, inputs[index].name()};
    read_trace_file(inputs[index], shifts[index].value_or(0), destination, files[index]);
  });
  check_for_events(files, reading.trace.diagnostics);
  check_for_one_run(files, shifts, reading.trace.diagnostics);
  for (const TraceFile& file : files) {
    for (const auto& [function, work] : file.gpu_functions) reading.trace.functions.edit(function).gpu_work = work;
  }
  describe_lanes(files, reading);
  pair_begins_and_ends(files, destination.pairs);
  destination.sorter.write_lanes();
}

}  // namespace ranksight::perfetto
