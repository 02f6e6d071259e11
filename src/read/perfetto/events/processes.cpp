// From tracks to ranks and lanes.
#include <fmt/format.h>

#include <set>

#include "read/chrome/file_names.hpp"
#include "read/perfetto/events/trace_file.hpp"
#include "read/rank_roll.hpp"

namespace ranksight::perfetto {
namespace {

struct OwnedLane {
  const Track* track;
  const TrackLane* lane;
  const Track* thread;  // that it is, or lies below; may be null
};

// Its machine and pid, and its own track, which tells apart processes that had one pid.
using ProcessKey = std::tuple<std::uint32_t, std::int64_t, std::uint64_t>;
using Process = std::vector<OwnedLane>;

bool is_process_track(const Track& track) { return track.pid && !track.tid; }
bool has_calls(const Process& process) {
  return std::ranges::any_of(process, [](const OwnedLane& one) { return one.lane->has_calls; });
}

// Tracks of no process go with the file's only one, or else are one together.
std::map<ProcessKey, Process> processes_in(const Tracks& tracks) {
  std::map<std::pair<std::uint32_t, std::int64_t>, std::uint64_t> tracks_by_pid;
  for (const Track& track : tracks.all()) {
    if (is_process_track(track)) tracks_by_pid.try_emplace({track.machine, *track.pid}, track.uuid);
  }
  std::map<ProcessKey, Process> processes;
  Process loose;
  for (const Track& track : tracks.all()) {
    const Track* const owner = tracks.nearest(track, [](const Track& one) { return one.pid.has_value(); });
    for (const TrackLane& lane : track.lanes) {
      if (!owner) {
        loose.push_back({&track, &lane, nullptr});
        continue;
      }
      const Track* const process = tracks.nearest(track, is_process_track);
      const bool is_below = process != nullptr && process->pid == owner->pid;
      const std::uint64_t uuid = is_below ? process->uuid : tracks_by_pid[{owner->machine, *owner->pid}];
      processes[{owner->machine, *owner->pid, uuid}].push_back({&track, &lane, owner->tid ? owner : nullptr});
    }
  }
  const auto is_busy = [](const auto& entry) { return has_calls(entry.second); };
  const bool has_one = std::ranges::count_if(processes, is_busy) == 1;
  Process& home = has_one ? std::ranges::find_if(processes, is_busy)->second : processes[{UINT32_MAX, 0, 0}];
  home.insert(home.end(), loose.begin(), loose.end());
  return processes;
}

// Where a lane does not tell its GPU by the kernels' numbers: the nth that copies name is the nth that runs kernels,
// and any other is the first.
class Devices {
 public:
  explicit Devices(const Process& process) {
    for (const OwnedLane& one : process) {
      if (one.lane->device < 0) continue;
      if (one.lane->has_kernels) of_kernels_.insert(one.lane->device);
      if (one.track->rocm.has_other_numbers) others_.insert(one.lane->device);
    }
  }

  std::int32_t of(const OwnedLane& one) const {
    const std::int32_t device = one.lane->device;
    if (device >= 0 && !one.track->rocm.has_other_numbers) return device;
    if (of_kernels_.empty()) return 0;
    const bool is_paired = device >= 0 && others_.size() == of_kernels_.size();
    return *std::next(of_kernels_.begin(), is_paired ? std::distance(others_.begin(), others_.find(device)) : 0);
  }

 private:
  std::set<std::int32_t> of_kernels_;
  std::set<std::int32_t> others_;
};

void describe_stream(const OwnedLane& one, std::int32_t device, Lane& lane) {
  constexpr auto nouns = std::to_array<std::string_view>({"track", "stream", "queue", "copies of thread"});
  const RocmTrack& rocm = one.track->rocm;
  lane.kind = LaneKind::gpu;
  lane.device = device;
  lane.thread = rocm.number;
  lane.name = rocm.kind == RocmTrack::Kind::none && !one.track->name.empty()
                  ? fmt::format("GPU {} {}", device, one.track->name)
                  : fmt::format("GPU {} {} {}", device, nouns.at(raw(rocm.kind)), rocm.number);
}

std::string thread_name(const Track& track) {
  if (!track.name.empty()) return track.name;
  if (track.tid) return fmt::format("thread {}", *track.tid);
  return track.pid ? fmt::format("process {}", *track.pid) : "track";
}

// -1 if it has none. rocprofv3 has it only in the track's name.
std::int64_t tid_of(const Track& track) {
  const bool is_named = track.rocm.kind == RocmTrack::Kind::none && track.rocm.number > 0;
  const std::int64_t tid = track.tid.value_or(is_named ? track.rocm.number : -1);
  return tid < time_limit ? tid : -1;
}

// A lane keeps its tid as its number, unless it has none or that would put it before the main thread.
void number_threads_of(const Process& process, std::int64_t pid, LaneTable& lanes) {
  const auto is_thread = [&](const OwnedLane& one) { return lanes[one.lane->id].kind == LaneKind::thread; };
  const bool has_main =
      std::ranges::any_of(process, [&](const OwnedLane& one) { return is_thread(one) && one.track->tid == pid; });
  const std::int64_t least = has_main ? std::max<std::int64_t>(pid, 0) : 0;
  std::int64_t last = -1;
  for (const OwnedLane& one : process) last = std::max(last, is_thread(one) ? tid_of(*one.track) : -1);
  for (const OwnedLane& one : process) {
    if (is_thread(one)) lanes.edit(one.lane->id).thread = tid_of(*one.track) >= least ? tid_of(*one.track) : ++last;
  }
}

void describe_process(const Process& process, Rank rank, const TraceFile& file, LaneTable& lanes,
                      std::uint64_t& count) {
  const Devices devices(process);
  for (const OwnedLane& one : process) {
    Lane& lane = lanes.edit(one.lane->id);
    lane.rank = rank;
    lane.tiebreak = count++;
    lane.extent = one.lane->extent;
    if (one.track->machine == 0) lane.host = file.host;
    if (one.lane->has_gpu_work) {
      describe_stream(one, devices.of(one), lane);
      continue;
    }
    if (one.lane->has_calls && one.track->rocm.kind == RocmTrack::Kind::none) lane.kind = LaneKind::thread;
    lane.name = thread_name(*one.track);
    if (one.thread && one.thread != one.track) lane.name = thread_name(*one.thread) + ": " + lane.name;
  }
}

}  // namespace

void describe_lanes(std::span<const TraceFile> files, Reading& reading) {
  RankRoll roll;
  Rank next = 0;  // processes that no name gives a rank come after all that have one
  for (const TraceFile& file : files) next = std::max(next, chrome::rank_in_name(file.place.text).value_or(-1) + 1);
  std::uint64_t count = 0;
  for (const TraceFile& file : files) {
    const std::optional<Rank> named = chrome::rank_in_name(file.place.text);
    const std::map<ProcessKey, Process> processes = processes_in(file.tracks);
    const bool is_busy = std::ranges::any_of(processes, [](const auto& entry) { return has_calls(entry.second); });
    const Rank first = named.value_or(is_busy ? next : 0);
    for (const auto& [key, process] : processes) {
      const Rank rank = named || !has_calls(process) ? first : next++;
      describe_process(process, rank, file, reading.trace.lanes, count);
      number_threads_of(process, std::get<1>(key), reading.trace.lanes);
      if (has_calls(process)) roll.add_present(rank);
    }
    if (!file.has_events) roll.add_lost(named);
  }
  for (const std::string& path : reading.lost_files) roll.add_lost(chrome::rank_in_name(path));
  roll.warn_of_missing(reading.trace.diagnostics);
}

}  // namespace ranksight::perfetto
