#include "read/chrome/ranks.hpp"

#include <limits>
#include <ranges>
#include <tuple>

#include "base/text.hpp"
#include "base/unicode.hpp"

namespace ranksight::chrome {
namespace {

// A pid or tid. Numbers come first, by value.
struct Id {
  explicit Id(std::string_view spelling) : text(spelling) {
    const std::optional<std::int64_t> value = parse_integer<std::int64_t>(spelling);
    is_text = !value && !spelling.empty();  // only a main thread lacks its tid
    number = value.value_or(0);
  }

  auto operator<=>(const Id&) const = default;

  bool is_text = false;
  std::int64_t number = 0;
  std::string_view text;
};

using Process = std::pair<Id, std::size_t>;  // a pid and its file
using ThreadKey = std::pair<Id, Id>;         // a tid and its pid
using RankLanes = std::map<ThreadKey, LaneId>;

// Those that no file gives a rank are numbered after all that have one.
class Ranks {
 public:
  explicit Ranks(std::span<const FileSummary> files) : first_of_file_(files.size()) {
    Rank next = 0;
    for (const FileSummary& file : files) {
      next = std::max(next, file.header.rank.value_or(-1) + 1);
      is_of_one_process_.push_back(file.is_of_one_process());
    }
    for (const FileSummary& file : files) {
      if (!file.merged_ranks.empty()) {
        // Each further file, such as a host's, may count its ranks from 0 again.
        const auto [least, most] = std::ranges::minmax(file.merged_ranks | std::views::values);
        first_of_file_[file.place.part] = std::max(least, next);
        next = std::max(least, next) + most - least + 1;
        shifts_[file.place.part] = next - 1 - most;
        continue;
      }
      for (const auto& [ids, thread] : file.threads) {
        if (thread.has_states && !file.header.rank) numbered_[process_of(file, ids.first)];
      }
    }
    for (auto& [process, rank] : numbered_) {
      rank = next++;
      if (!first_of_file_[process.second]) first_of_file_[process.second] = rank;
    }
  }

  // A pid without states is no rank, and goes with its file's first.
  Rank of(const FileSummary& file, std::string_view pid) const {
    if (file.header.rank) return *file.header.rank;
    if (const auto merged = file.merged_ranks.find(std::string(pid)); merged != file.merged_ranks.end())
      return merged->second + shifts_.at(file.place.part);
    const auto found = numbered_.find(process_of(file, pid));
    return found == numbered_.end() ? first_of_file_[file.place.part].value_or(0) : found->second;
  }

 private:
  Process process_of(const FileSummary& file, std::string_view pid) const {
    return {Id(is_of_one_process_[file.place.part] ? "?" : pid), file.first_cycle};
  }

  std::vector<std::optional<Rank>> first_of_file_;
  std::vector<bool> is_of_one_process_;
  std::map<std::size_t, Rank> shifts_;  // of merged files
  std::map<Process, Rank> numbered_;
};

// An export has it in the stream's name.
std::int32_t device_of(const FileSummary& file, const std::string& pid, const Thread& thread) {
  if (const auto labelled = file.gpu_pids.find(pid); labelled != file.gpu_pids.end()) return labelled->second;
  const std::string_view name = thread.name;
  if (name.starts_with("GPU ")) return parse_rank(name.substr(4, name.find(' ', 4) - 4)).value_or(0);
  return parse_rank(pid).value_or(0);
}

void describe(Lane& lane, const FileSummary& file, const std::string& pid, const Thread& thread) {
  if (!thread.name.empty()) lane.name = thread.name;
  if (file.has_tensors && file.process_names.contains(pid)) lane.name = file.process_names.at(pid);
  if (!file.header.host.empty()) lane.host = valid_utf8(file.header.host);
  if (thread.has_states && lane.kind != LaneKind::gpu) {
    lane.kind = file.is_on_gpu(pid, thread) ? LaneKind::gpu : LaneKind::thread;
    if (lane.kind == LaneKind::gpu) lane.device = device_of(file, pid, thread);
  }
  lane.extent.cover({thread.extent.first + file.late_shift, thread.extent.last + file.late_shift});
}

// The least number that keeps the main thread first: its own, if it has the number of its process.
std::int64_t least_thread(const RankLanes& threads, const LaneTable& lanes) {
  for (const auto& [key, lane] : threads) {
    if (lanes[lane].kind == LaneKind::thread && !key.first.is_text && key.first == key.second) return key.first.number;
  }
  return 0;
}

// A lane keeps its tid as its number, unless that is text or would put it before the main thread.
// Only where ids are the system's does a tid that equals its pid mark that thread; elsewhere it is the lowest.
void number_threads(const RankLanes& threads, bool has_system_ids, LaneTable& lanes) {
  const std::int64_t least = has_system_ids ? least_thread(threads, lanes) : 0;
  const auto keeps_tid = [&](const Id& tid, const Lane& lane) {
    return !tid.is_text && (lane.kind != LaneKind::thread || tid.number >= least);
  };
  std::int64_t last = -1;
  for (const auto& [key, id] : threads) {
    if (lanes[id].kind != LaneKind::side && keeps_tid(key.first, lanes[id])) last = std::max(last, key.first.number);
  }
  for (const auto& [key, id] : threads) {
    const Id& tid = key.first;
    Lane& lane = lanes.edit(id);
    const bool keeps = keeps_tid(tid, lane);
    if (!keeps && lane.kind != LaneKind::side && last < std::numeric_limits<std::int64_t>::max()) ++last;
    lane.thread = keeps ? tid.number : last;
    if (!lane.name.empty()) continue;
    if (!tid.is_text) lane.name = lane.kind == LaneKind::gpu ? "stream " : "thread ";
    lane.name += tid.text.empty() ? "0" : valid_utf8(tid.text);
  }
}

void name_gpus(const RankLanes& threads, LaneTable& lanes) {
  std::set<std::int32_t> devices;
  for (const auto& [key, id] : threads) {
    if (lanes[id].kind == LaneKind::gpu) devices.insert(lanes[id].device);
  }
  for (const auto& [key, id] : threads) {
    Lane& lane = lanes.edit(id);
    if (devices.size() > 1 && lane.kind == LaneKind::gpu && !lane.name.starts_with("GPU "))
      lane.name = "GPU " + std::to_string(lane.device) + ' ' + lane.name;
  }
}

}  // namespace

std::vector<LaneMove> describe_lanes(std::span<const FileSummary> files, LaneTable& lanes) {
  const Ranks ranks(files);
  std::map<Rank, RankLanes> by_rank;
  std::set<Rank> with_system_ids;
  std::vector<LaneMove> moves;
  std::uint64_t count = 0;
  for (const FileSummary& file : files) {
    for (const auto& [ids, thread] : file.threads) {
      if (!thread.lane) continue;
      const Rank rank = ranks.of(file, ids.first);
      const ThreadKey key{Id(ids.second), Id(ids.first)};
      const LaneId lane = by_rank[rank].try_emplace(key, *thread.lane).first->second;
      lanes.edit(*thread.lane).rank = rank;
      lanes.edit(*thread.lane).tiebreak = count++;
      describe(lanes.edit(lane), file, ids.first, thread);
      if (file.is_pytorch()) with_system_ids.insert(rank);
      if (lane != *thread.lane || file.late_shift != 0) moves.push_back({*thread.lane, lane, file.late_shift});
    }
  }
  for (const auto& [rank, threads] : by_rank) {
    number_threads(threads, with_system_ids.contains(rank), lanes);
    name_gpus(threads, lanes);
  }
  return moves;
}

}  // namespace ranksight::chrome
