#include "read/hpctoolkit/legacy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "model/limits.hpp"
#include "read/flaws.hpp"
#include "read/hpctoolkit/experiment.hpp"
#include "read/hpctoolkit/lines.hpp"
#include "read/sharing.hpp"

namespace ranksight::hpctoolkit {
namespace {

constexpr std::string_view end_marker = "\xFF\xFF\xFF\xFF\xDE\xAD\xF0\x0D";
constexpr std::int64_t first_stream = 500;

// Fewer bytes if the file ends first.
std::string bytes_at(const File& file, std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(file.read_at(offset, bytes));
  return bytes;
}

// Of the line that lies, header and all, in this part of the file. Empty if the header is not sound.
std::optional<Records> records_between(const File& file, std::uint64_t begin, std::uint64_t end) {
  if (begin >= end) return std::nullopt;
  const std::string header = bytes_at(file, begin, std::min<std::uint64_t>(32, end - begin));
  if (header.size() < 24 || !header.starts_with(line_magic)) return std::nullopt;
  const std::string_view version = std::string_view(header).substr(line_magic.size(), 6);
  if (version == "01.00b") return Records{begin + 24, end, 12, true};
  if (version != "01.01b" || header.size() < 32) return std::nullopt;
  const bool has_metric_ids = (load_big<std::uint64_t>(&header[24]) & 1U) != 0;
  return Records{begin + 32, end, has_metric_ids ? 16U : 12U, true};
}

// Whether its first records lie in HPCToolkit's stand-ins for GPU work, such as <gpu kernel>.
bool runs_on_gpu(const Input& input, CallPaths& paths, const Trace& trace) {
  if (!input.is_plain()) return false;
  const File file = File::open(input.path());
  const Records records = records_between(file, 0, file.size()).value_or(Records{});
  const std::string first = bytes_at(file, records.begin, std::min<std::uint64_t>(records.end - records.begin, 96));
  for (std::size_t at = 0; at + records.stride <= first.size(); at += records.stride) {
    const ContextId context = paths.resolve(load_big<std::uint32_t>(&first[at + 8])).value_or(ContextId::idle);
    for (const FunctionId function : trace.contexts.stack(context)) {
      if (trace.functions[function].name.starts_with("<gpu ")) return true;
    }
  }
  return false;
}

// Streams are told from threads only by their high numbers, which the threads of a large process reach as well.
void mark_streams(std::vector<Line>& lines) {
  std::set<Rank> large;
  for (const Line& line : lines) {
    if (line.lane.thread == first_stream - 1) large.insert(line.lane.rank);
  }
  for (Line& line : lines) {
    Lane& lane = line.lane;
    if (lane.thread >= first_stream && !large.contains(lane.rank)) lane.kind = LaneKind::gpu;
    lane.name = fmt::format("{} {}", lane.kind == LaneKind::gpu ? "stream" : "thread", lane.thread);
  }
}

std::vector<Line> merged_lines(const File& file, const std::string& name, Diagnostics& diagnostics) {
  constexpr std::size_t entry_size = 16;
  const std::size_t count = ByteReader(bytes_at(file, 4, 4)).big<std::uint32_t>();
  lane_limit.check(count);
  std::uint64_t size = file.size();
  const std::string index = bytes_at(file, 8, std::min<std::uint64_t>(count * entry_size, size));
  const bool is_whole = size >= end_marker.size() && bytes_at(file, size - end_marker.size(), 8) == end_marker;
  if (is_whole) {
    size -= end_marker.size();
  } else {
    diagnostics.note(flaws::cut_file, {.text = name});
  }

  std::vector<Line> lines;
  for (ByteReader entries(index); entries.rest().size() >= entry_size;) {
    Line& line = lines.emplace_back(Line{{entries.big<Rank>(), entries.big<std::int32_t>()}});
    const auto begin = entries.big<std::uint64_t>();
    const std::string_view next = entries.rest();
    const std::uint64_t end = next.size() < entry_size ? size : std::min(load_big<std::uint64_t>(&next[8]), size);
    const std::optional<Records> records = records_between(file, begin, end > begin ? end : size);
    line.records = records.value_or(Records{});
    if (!records) diagnostics.note(damaged_line, {.text = name});
  }
  mark_streams(lines);
  return lines;
}

// Whether its first record is further from the database's times than the run is long.
bool is_of_another_time(const Input& input, const Timer& timer, const Workspace& workspace) {
  Diagnostics ignored;  // reading the line tells of damage
  const File file = input.seekable(workspace, ignored);
  const Records records = records_between(file, 0, file.size()).value_or(Records{});
  if (timer.first >= timer.last || records.end - records.begin < records.stride) return false;
  const auto ticks = ByteReader(bytes_at(file, records.begin, 8)).big<std::uint64_t>();
  const std::uint64_t gap = ticks < timer.first ? timer.first - ticks : ticks - std::min(ticks, timer.last);
  return ticks != 0 && gap > std::max(timer.last - timer.first, timer.ticks_per_second);
}

// A thread's number comes twice after a fork too, but then both lines lie within the run.
void refuse_lines_of_other_runs(std::span<const Input> inputs, const Timer& timer, const Workspace& workspace) {
  std::map<std::pair<Rank, std::int64_t>, const Input*> firsts;
  for (const Input& input : inputs) {
    const Lane lane = lane_of_name(input.path());
    const auto [first, is_new] = firsts.try_emplace({lane.rank, lane.thread}, &input);
    if (is_new || lane.rank == no_rank) continue;
    if (is_of_another_time(*first->second, timer, workspace) || is_of_another_time(input, timer, workspace)) {
      throw Error(
          fmt::format("{} and {} both hold rank {}, and are of two runs. Keep each database in a folder of its own.",
                      first->second->name(), input.name(), lane.rank));
    }
  }
}

void write_single_lines(std::span<const Input> inputs, CallPaths& paths, LineWriter& writer, Reading& reading) {
  std::vector<Line> lines;
  std::uint64_t size = 0;
  std::int64_t next_stream = first_stream;
  for (const Input& input : inputs) {
    Lane& lane = lines.emplace_back(Line{lane_of_name(input.path())}).lane;
    if (lane.rank == no_rank && runs_on_gpu(input, paths, reading.trace)) lane.thread = next_stream++;
    size += input.stored_size();
  }
  mark_streams(lines);
  const std::vector<LaneId> lanes = add_lanes(lines, reading.trace);
  const ReadersShare share =
      ReadersShare::of_lanes(reading, lanes, [&](std::size_t index) { return inputs[index].stored_size(); });
  const OwnShare noting(reading);
  reading.progress.start(share.part_of(size));

  Diagnostics& diagnostics = reading.trace.diagnostics;
  share.for_each_own([&](std::size_t index) {
    const File file = inputs[index].seekable(reading.workspace, diagnostics);
    const std::optional<Records> found = records_between(file, 0, file.size());
    if (!found) diagnostics.note(damaged_line, {.text = inputs[index].name()});
    Records records = found.value_or(Records{});
    if (const std::uint64_t rest = (records.end - records.begin) % records.stride; rest != 0) {
      diagnostics.note(flaws::cut_file, {.text = inputs[index].name()});
      records.end -= rest;
    }
    writer.write(lanes[index], file, records);
  });
}

}  // namespace

void read_legacy(const Database& database, Reading& reading, Contexts contexts) {
  const Input* const experiment = database.find(Part::experiment);
  if (!experiment) {
    throw Error(fmt::format(
        "{}: there is no experiment.xml beside it to name the functions. If this is a folder of raw HPCToolkit "
        "measurements, run `hpcstruct FOLDER` and `hpcprof FOLDER`, and name the database that they write.",
        database.name()));
  }
  Diagnostics& diagnostics = reading.trace.diagnostics;
  CallPaths paths(reading.trace, contexts);
  const std::optional<Timer> timer = read_experiment(*experiment, paths, diagnostics);
  const Input* const merged = database.find(Part::merged_lines);
  if (!merged && !database.find(Part::single_line)) {
    refuse_untraced(experiment->name(), "sound experiment.mt or *.hpctrace");
  }
  if (!timer) refuse_untraced(experiment->name(), "TraceDB element, so the traces beside it are another run's");
  paths.seal();

  LineWriter writer(paths, *timer, reading);
  if (merged) {  // any single lines are what it was merged from
    const File file = merged->seekable(reading.workspace, diagnostics);
    writer.write_all(merged_lines(file, merged->name(), diagnostics), file);
  } else {
    refuse_lines_of_other_runs(database.all(Part::single_line), *timer, reading.workspace);
    write_single_lines(database.all(Part::single_line), paths, writer, reading);
  }
}

}  // namespace ranksight::hpctoolkit
