#include "read/chrome/runs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/units.hpp"
#include "model/selection.hpp"
#include "read/chrome/file_names.hpp"
#include "read/rank_roll.hpp"

namespace ranksight::chrome {
namespace {

// Clocks of one cluster are closer than this, or its authentication would fail.
constexpr Time widest_skew = Time{300} * 1'000'000'000;
// No Python process ends and is started again in less.
constexpr Time quickest_restart = 1'000'000'000;

Extent shifted(const Extent& extent, Time shift) { return {extent.first + shift, extent.last + shift}; }

// Negative where they overlap.
Int128 gap_between(const Extent& one, const Extent& other) {
  return Int128{std::max(one.first, other.first)} - std::min(one.last, other.last);
}

bool mostly_overlap(const Extent& one, const Extent& other) {
  return -2 * gap_between(one, other) > std::min(Int128{one.last} - one.first, Int128{other.last} - other.first);
}

// What one process wrote in one run: a file, or several that follow or complete each other.
struct Life {
  // Without files if it has no calls. PyTorch's other pids are GPUs and the profiler, and say nothing of the process.
  explicit Life(const FileSummary& file) : header(&file.header), is_pytorch(file.is_pytorch()), steps(file.steps) {
    for (const auto& [ids, thread] : file.threads) {
      const bool is_aside = file.is_on_gpu(ids.first, thread) || ids.first == "Spans";
      if (!thread.has_states || (is_pytorch && is_aside)) continue;
      pids.insert(ids.first);
      time.cover(shifted(thread.extent, file.late_shift));
    }
    if (!pids.empty()) files.push_back(&file);
  }

  bool shares_process_with(const Life& other) const {
    return header->host == other.header->host &&
           std::ranges::any_of(pids, [&](const std::string& pid) { return other.pids.contains(pid); });
  }

  // Containers give every run the same pid, but then its steps start again.
  bool is_continued_by(const Life& later) const {
    if (!is_pytorch || !later.is_pytorch) return shares_process_with(later) || gap_between(time, later.time) <= 0;
    const bool steps_go_on = steps.empty() || later.steps.empty() || later.steps.first > steps.last;
    return shares_process_with(later) && steps_go_on && !mostly_overlap(time, later.time) &&
           header->world_size == later.header->world_size;
  }

  void add(const Life& later) {
    files.insert(files.end(), later.files.begin(), later.files.end());
    pids.insert(later.pids.begin(), later.pids.end());
    time.cover(later.time);
    steps.cover(later.steps);
  }

  const std::string& name() const { return files.front()->place.text; }

  const Header* header;
  bool is_pytorch;
  Extent steps;
  Extent time;
  std::set<std::string> pids;
  std::vector<const FileSummary*> files;
};

// The files of other tools may have a thread's calls in any order, but they cannot both have its first.
bool repeat_a_thread(const FileSummary& one, const FileSummary& other) {
  return std::ranges::any_of(one.threads, [&](const auto& entry) {
    const Thread& thread = entry.second;
    const auto twin = other.threads.find(entry.first);
    return twin != other.threads.end() && thread.has_states && twin->second.has_states &&
           thread.first_name == twin->second.first_name &&
           mostly_overlap(shifted(thread.extent, one.late_shift), shifted(twin->second.extent, other.late_shift));
  });
}

void refuse_if_rivals(const Life& earlier, const Life& later) {
  const auto is_rival = [&](const FileSummary* file) {
    if (earlier.is_pytorch && later.is_pytorch) return mostly_overlap(earlier.time, later.time);
    return repeat_a_thread(*file, *later.files.front());
  };
  if (const auto rival = std::ranges::find_if(earlier.files, is_rival); rival != earlier.files.end()) {
    throw Error(fmt::format(
        "{} and {} both hold rank {} at the same time, so they are of two runs, or one was made from the other. Name "
        "the files of one run.",
        (*rival)->place.text, later.name(), *later.header->rank));
  }
}

// In the order of their starts. The files of other tools have lives only if they have ranks.
std::vector<Life> lives_of(std::span<const FileSummary> files) {
  std::vector<Life> parts;
  for (const FileSummary& file : files) {
    if (Life part(file); !part.files.empty() && (part.is_pytorch || file.header.rank)) parts.push_back(std::move(part));
  }
  std::ranges::stable_sort(parts, {}, [](const Life& part) { return part.time.first; });
  std::vector<Life> lives;
  std::map<std::tuple<Rank, std::string, std::string>, std::size_t> latest;  // by rank, or else by host and pid
  for (Life& part : parts) {
    const std::optional<Rank> rank = part.header->rank;
    const auto [entry, is_new] = latest.try_emplace(
        {rank.value_or(-1), rank ? "" : part.header->host, rank ? "" : *part.pids.begin()}, lives.size());
    if (!is_new && rank) refuse_if_rivals(lives[entry->second], part);
    if (!is_new && lives[entry->second].is_continued_by(part)) {
      lives[entry->second].add(part);
    } else {
      entry->second = lives.size();
      lives.push_back(std::move(part));
    }
  }
  return lives;
}

// Tells the lives of the last run from the others.
class LastRun {
 public:
  explicit LastRun(std::span<const Life> lives) {
    for (const Life& life : lives) {
      if (!last_ || life.time.last > last_->time.last) last_ = &life;
      if (!life.header->rank) continue;
      const Life*& latest = latest_[*life.header->rank];
      if (latest) superseded_.cover(latest->time);
      latest = &life;
    }
  }

  bool includes(const Life& life) const {
    const Header& header = *life.header;
    if (header.rank && latest_.at(*header.rank) != &life) return false;
    if (header.world_size && last_->header->world_size && header.world_size != last_->header->world_size) return false;
    // A file that is cut short may have lost its base time.
    if (header.base_time.has_value() != last_->header->base_time.has_value()) return true;
    const Int128 gap = gap_between(life.time, last_->time);
    if (gap <= 0) return true;
    if (!superseded_.empty() && gap_between(life.time, superseded_) < gap) return false;
    return !life.is_pytorch || gap <= (header.rank ? widest_skew : quickest_restart);
  }

 private:
  const Life* last_ = nullptr;
  std::map<Rank, const Life*> latest_;
  Extent superseded_;  // of the lives whose rank has a later one
};

// Of the other tools' files without a rank, by their starts. Only times since 1970 can be compared between hosts.
std::vector<Life> earlier_without_rank(std::span<const FileSummary> files) {
  constexpr Time year_2001 = Time{978'307'200} * 1'000'000'000;
  std::vector<Life> dated;
  for (const FileSummary& file : files) {
    if (Life life(file); !life.files.empty() && !life.is_pytorch && !file.header.rank && life.time.first > year_2001)
      dated.push_back(std::move(life));
  }
  std::ranges::stable_sort(dated, {}, [](const Life& life) { return life.time.first; });
  auto last_run = dated.begin();
  Extent so_far;
  for (auto life = dated.begin(); life != dated.end(); so_far.cover(life++->time)) {
    if (!so_far.empty() && gap_between(so_far, life->time) > widest_skew) last_run = life;
  }
  dated.erase(last_run, dated.end());
  return dated;
}

// Those that overlap in time count as one.
std::uint64_t count_runs(std::span<const Life* const> lives) {
  std::uint64_t runs = 0;
  Extent so_far;
  for (const Life* const life : lives) {
    if (so_far.empty() || life->time.first > so_far.last) ++runs;
    so_far.cover(life->time);
  }
  return runs;
}

std::string names_text(std::span<const FileSummary> files, const std::set<std::size_t>& places) {
  const std::string& first = files[*places.begin()].place.text;
  return places.size() == 1 ? first : fmt::format("{} and {}", first, counted(places.size() - 1, "more file"));
}

// A rank that lacks one of the profiler's cycles would have its collectives matched with the wrong ones.
void warn_of_missing_cycles(std::span<const Life> lives, Diagnostics& diagnostics) {
  const auto cycles_of = [](const Life& life) {
    return std::ranges::count_if(life.files, [](const FileSummary* file) { return !file->steps.empty(); });
  };
  std::ptrdiff_t most = 0;
  for (const Life& life : lives) most = std::max(most, cycles_of(life));
  std::vector<Rank> ranks;
  for (const Life& life : lives) {
    if (life.header->rank && cycles_of(life) > 0 && cycles_of(life) < most) ranks.push_back(*life.header->rank);
  }
  if (ranks.empty()) return;
  std::ranges::sort(ranks);
  diagnostics.add({"missing_ranks", ranks.size(),
                   fmt::format("not all {} profiling cycles have a file of rank{} {}, so the answer is not of the "
                               "whole run",
                               most, ranks.size() == 1 ? "" : "s", rank_list_text(ranks))});
}

}  // namespace

RunChoice choose_last_run(std::span<const FileSummary> files) {
  const bool has_world = std::ranges::any_of(
      files, [](const FileSummary& file) { return file.header.rank && file.header.world_size > 1; });
  std::set<std::size_t> outsiders;
  for (const FileSummary& file : files) {
    if (has_world && !file.header.rank && !file.extent().empty()) outsiders.insert(file.place.part);
  }
  std::vector<Life> lives = lives_of(files);
  std::erase_if(lives, [&](const Life& life) { return has_world && !life.header->rank; });

  const LastRun last_run(lives);
  std::vector<const Life*> others;
  std::set<std::size_t> earlier;
  std::set<std::size_t> last;
  for (const Life& life : lives) {
    const bool is_last = last_run.includes(life);
    if (!is_last) others.push_back(&life);
    for (const FileSummary* const file : life.files) (is_last ? last : earlier).insert(file->place.part);
  }

  const std::vector<Life> without_rank = has_world ? std::vector<Life>() : earlier_without_rank(files);
  for (const Life& life : without_rank) {
    others.push_back(&life);
    earlier.insert(life.files.front()->place.part);
  }

  RunChoice choice;
  for (std::size_t at = 0; at < files.size(); ++at) {
    if (!outsiders.contains(at) && !earlier.contains(at)) choice.files.push_back(at);
  }
  if (last.empty()) last.insert(choice.files.begin(), choice.files.end());
  if (!outsiders.empty()) {
    choice.warnings.push_back({"not_a_rank", outsiders.size(),
                               fmt::format("passed over {}: the other files are the ranks of a job, and this is none",
                                           names_text(files, outsiders))});
  }
  if (!earlier.empty()) {
    choice.warnings.push_back(
        {"other_runs", count_runs(others),
         fmt::format("the files are of several runs, and only the last is read ({}); for an earlier one, name its "
                     "files ({})",
                     names_text(files, last), names_text(files, earlier))});
  }
  return choice;
}

void join_cycles(std::span<FileSummary> files) {
  for (FileSummary& file : files) file.first_cycle = file.place.part;
  for (const Life& life : lives_of(files)) {
    for (const FileSummary* const file : life.files) files[file->place.part].first_cycle = life.files[0]->place.part;
  }
}

std::vector<Transfer> pauses_between_cycles(std::span<const FileSummary> files, const LaneTable& lanes) {
  std::vector<Transfer> pauses;
  for (const Life& life : lives_of(files)) {
    if (!life.is_pytorch) continue;
    const auto some =
        std::ranges::find_if(life.files[0]->threads, [](const auto& one) { return one.second.has_states; });
    const LaneId main = lanes.lanes_at(lanes.position_of(lanes[some->second.lane.value()].rank)).front();
    for (std::size_t at = 1; at < life.files.size(); ++at) {
      const Time end = life.files[at - 1]->extent().last + life.files[at - 1]->late_shift;
      const Time next = life.files[at]->extent().first + life.files[at]->late_shift;
      if (next > end) {
        pauses.push_back({.time = end,
                          .began = end,
                          .bytes = static_cast<std::uint64_t>(next - end),
                          .lane = main,
                          .operation = Operation::untraced});
      }
    }
  }
  return pauses;
}

void warn_of_missing_ranks(std::span<const FileSummary> files, std::span<const std::string> lost_files,
                           Diagnostics& diagnostics) {
  RankRoll roll;
  for (const FileSummary& file : files) {
    if (!file.header.rank && file.merged_ranks.empty()) continue;
    roll.declare(file.header.world_size.value_or(0));
    for (const auto& [pid, rank] : file.merged_ranks) roll.add_present(rank);
    if (!file.header.rank) continue;
    if (file.extent().empty()) {
      roll.add_lost(file.header.rank);
    } else {
      roll.add_present(*file.header.rank);
    }
  }
  for (const std::string& path : lost_files) roll.add_lost(rank_in_name(path));
  if (!roll.warn_of_missing(diagnostics)) warn_of_missing_cycles(lives_of(files), diagnostics);
}

}  // namespace ranksight::chrome
