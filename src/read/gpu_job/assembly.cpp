#include "read/gpu_job/assembly.hpp"

#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "base/unicode.hpp"
#include "read/chrome/file_names.hpp"
#include "read/rank_roll.hpp"

namespace ranksight::gpu_job {
namespace {

constexpr Flaw no_events{"no_events", "",
                         "the profiler recorded no kernel, copy, call or range; check what it was told to trace"};

// The clocks of two hosts are taken to differ by less.
constexpr Time most_skew = Time{600} * 1'000'000'000;

void refuse_several_runs(std::span<const ProfiledFile> files) {
  std::vector<const ProfiledFile*> by_start;
  for (const ProfiledFile& file : files) {
    if (std::ranges::any_of(file.processes, [](const auto& one) { return one.second.has_lanes(); }))
      by_start.push_back(&file);
  }
  std::ranges::stable_sort(by_start, {}, [](const ProfiledFile* file) { return file->session.first; });
  const ProfiledFile* longest = nullptr;
  for (const ProfiledFile* file : by_start) {
    if (longest && file->session.first - longest->session.last > (file->clock == longest->clock ? 0 : most_skew)) {
      throw Error(fmt::format("{} ends before {} begins, so they are of two runs. Name the files of one run.",
                              longest->input->name(), file->input->name()));
    }
    if (!longest || file->session.last > longest->session.last) longest = file;
  }
}

// The processes of a file. Those that use a GPU or MPI are its workers, and if none does, all are.
struct Crew {
  explicit Crew(ProfiledFile& of) : file(&of) {
    for (auto& [key, process] : of.processes) {
      if (process.has_lanes()) (process.rank || !process.streams.empty() ? workers : helpers).push_back(&process);
    }
    if (workers.empty()) workers.swap(helpers);
  }

  const ProfiledFile* file;
  std::vector<Process*> workers;
  std::vector<Process*> helpers;
};

class RankNumbers {
 public:
  explicit RankNumbers(std::span<const Crew> crews) : crews_(crews) {}

  void take_declared() {
    for (const Crew& crew : crews_) {
      for (const Process* process : crew.workers) {
        if (!process->rank) continue;
        if (const auto [first, is_new] = taken_.try_emplace(*process->rank, crew.file); !is_new)
          refuse(*process->rank, *first->second, *crew.file);
      }
    }
  }

  // For files of one worker. Hints that collide count within a host, or are something else, so none of them is used.
  template <class Hint>
  void take_hinted(Hint hint) {
    std::map<Rank, const Crew*> hinted;
    for (const Crew& crew : crews_) {
      if (crew.workers.size() != 1 || crew.workers.front()->rank) continue;
      const std::optional<Rank> rank = hint(*crew.file);
      if (rank && (taken_.contains(*rank) || !hinted.try_emplace(*rank, &crew).second)) return;
    }
    for (const auto& [rank, crew] : hinted) {
      crew->workers.front()->rank = rank;
      taken_[rank] = crew->file;
    }
  }

  // They come after all others. The helpers of a lone worker, such as its data loaders, are a part of its rank.
  void number_the_rest() {
    Rank next = taken_.empty() ? 0 : taken_.rbegin()->first + 1;
    for (const Crew& crew : crews_) next = std::max(next, crew.file->world_size);
    for (const Crew& crew : crews_) {
      for (Process* worker : crew.workers) worker->rank = worker->rank ? *worker->rank : next++;
    }
    for (const Crew& crew : crews_) {
      for (Process* helper : crew.helpers) helper->rank = crew.workers.size() == 1 ? *crew.workers[0]->rank : next++;
    }
  }

 private:
  [[noreturn]] static void refuse(Rank rank, const ProfiledFile& one, const ProfiledFile& other) {
    if (&one == &other) {
      throw Error(fmt::format("{}: two of its processes are rank {}, so it holds two runs. Profile each by itself.",
                              one.input->name(), rank));
    }
    throw Error(fmt::format("{} and {} both hold rank {}. Name the files of one run, one for each rank.",
                            one.input->name(), other.input->name(), rank));
  }

  std::span<const Crew> crews_;
  std::map<Rank, const ProfiledFile*> taken_;
};

// A thread keeps its id as its number, unless that would put it before the main thread of its rank.
void describe_lanes(const Process& process, const Process& worker, LaneTable& lanes) {
  const auto describe = [&](LaneId id) -> Lane& {
    Lane& lane = lanes.edit(id);
    lane.rank = *process.rank;
    lane.host = valid_utf8(process.host);
    lane.tiebreak = static_cast<std::uint64_t>(process.pid);
    return lane;
  };
  constexpr std::int64_t past_all_ids = 10'000'000;  // of Linux
  const std::int64_t main_thread = worker.threads.contains(worker.pid) ? worker.pid : 0;
  for (const auto& [tid, id] : process.threads) describe(id).thread = tid >= main_thread ? tid : tid + past_all_ids;
  for (const auto& [stream, id] : process.streams) describe(id);
}

void warn_of_missing_ranks(std::span<const Crew> crews, Reading& reading) {
  RankRoll roll;
  for (const Crew& crew : crews) {
    roll.declare(crew.file->world_size);
    for (const Process* worker : crew.workers) roll.add_present(*worker->rank);
  }
  for (const std::string& path : reading.lost_files) roll.add_lost(chrome::rank_in_name(path));
  roll.warn_of_missing(reading.trace.diagnostics);
}

}  // namespace

void assemble(std::span<ProfiledFile> files, Reading& reading) {
  refuse_several_runs(files);
  const std::vector<Crew> crews(files.begin(), files.end());
  RankNumbers numbers(crews);
  numbers.take_declared();
  numbers.take_hinted([](const ProfiledFile& file) { return file.launchers_rank; });
  numbers.take_hinted([](const ProfiledFile& file) { return chrome::rank_in_name(file.input->path()); });
  numbers.number_the_rest();

  Trace& trace = reading.trace;
  for (const Crew& crew : crews) {
    for (const Process* worker : crew.workers) describe_lanes(*worker, *worker, trace.lanes);
    for (const Process* helper : crew.helpers)
      describe_lanes(*helper, crew.workers.size() == 1 ? *crew.workers.front() : *helper, trace.lanes);
    for (const auto& [function, work] : crew.file->gpu_functions) trace.functions.edit(function).gpu_work = work;
  }
  warn_of_missing_ranks(crews, reading);
  if (trace.lanes.size() == 0) trace.diagnostics.note(no_events);
}

}  // namespace ranksight::gpu_job
