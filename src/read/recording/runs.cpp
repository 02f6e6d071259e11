#include "read/recording/runs.hpp"

#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "read/flaws.hpp"
#include "read/rank_roll.hpp"
#include "read/recording/samples.hpp"

namespace ranksight::recording {
namespace {

constexpr Flaw unfinished_rank{"unfinished", "rank", "not finished: the job was killed, hangs or still runs"};
constexpr Flaw damaged_definitions{"damaged_definitions", "file", "with damaged definitions; all before them is kept"};
constexpr std::size_t most_repairs_listed = 10;
constexpr Time most_disagreement = 100'000'000;  // of two clocks of one host; beyond it, two machines have one name

// Those that say whose they are.
std::vector<Process> processes_of(std::span<const Input> inputs, Reading& reading) {
  Diagnostics& diagnostics = reading.trace.diagnostics;
  std::vector<std::optional<Process>> all(inputs.size());
  parallel_for(all.size(), [&](std::size_t at) { all[at].emplace(inputs[at], reading.workspace, diagnostics); });
  std::vector<Process> known;
  for (std::size_t at = 0; at < all.size(); ++at) {
    Process& process = *all[at];
    const bool is_cut = process.file.is_cut() || (process.run.empty() && !process.is_damaged);
    if (is_cut || process.is_damaged)
      diagnostics.note(is_cut ? flaws::cut_file : damaged_definitions, {at, 0, process.file.name()});
    if (!process.run.empty()) known.push_back(std::move(process));
  }
  if (known.empty()) {
    throw Error(
        fmt::format("{}: this recording is cut or damaged before it says whose it is. Check that the copy is whole.",
                    inputs.front().name()));
  }
  return known;
}

bool share_clock(const Process& one, const Process& other) {
  return one.host == other.host && std::abs(one.own_offset - other.own_offset) < most_disagreement;
}

// Of processes with one id, in the order of their starts. Times of different hosts alone prove nothing.
bool may_be_mixed(std::span<Process* const> namesakes) {
  std::map<std::string, std::set<Rank>> ranks;
  std::map<std::pair<std::string, std::string>, const Process*> first_to_end;  // by run and host
  for (const Process* process : namesakes) {
    ranks[process->run].insert(process->rank);
    const Process*& ended = first_to_end[{process->run, process->host}];
    if (ended && share_clock(*ended, *process) && ended->clock.last_known() < process->start) return true;
    if (!ended && process->ended_well() && process->file.is_closed()) ended = process;
  }
  return std::ranges::any_of(ranks, [&](const auto& run) { return run.second != ranks.begin()->second; });
}

// Where a launcher's id comes again, each rank takes its own next suffix, so a rank that an earlier run lacks lands in
// that run. The ranks of one run live at the same time. Returns whether any process was moved.
bool part_runs_of_one_id(std::span<Process> processes) {
  std::map<std::string, std::vector<Process*>> by_id;
  for (Process& process : processes) {
    if (process.has_begun_mpi && process.file.version() > 1)
      by_id[process.run.substr(0, process.run.find('.'))].push_back(&process);
  }
  bool has_moved = false;
  for (auto& [id, namesakes] : by_id) {
    std::ranges::stable_sort(namesakes, {}, &Process::start);
    if (!may_be_mixed(namesakes)) continue;
    std::set<Rank> ranks;
    Time end = namesakes.front()->start;
    for (int turn = 1; Process * process : namesakes) {
      if (ranks.contains(process->rank) || end < process->start) {
        ++turn;
        ranks.clear();
      }
      ranks.insert(process->rank);
      end = std::max(end, process->clock.last_known());
      const std::string run = turn == 1 ? id : fmt::format("{}.{}", id, turn);
      has_moved = std::exchange(process->run, run) != run || has_moved;
    }
  }
  return has_moved;
}

std::string files_of_run(std::span<const Process> processes, const std::string& run, bool names_tell_runs) {
  if (names_tell_runs) return fmt::format("'{}-rank%.rsrec'", run);
  std::vector<std::string> names;
  for (const Process& process : processes) {
    if (process.run == run) names.emplace_back(file_name(process.file.name()));
  }
  return joined(names, " ");
}

// Of a plain process: its time on a core and in files.
Time work_in(const Process& process) {
  Time work = 0;
  for (const std::uint32_t stream : process.file.thread_streams()) {
    for (const Sample& sample : samples_of(process, stream)) work = std::min(work + sample.on_core, time_limit);
    try {
      process.file.for_each_event(stream, [&, entered = std::uint64_t{0}](const Event& event) mutable {
        if (event.kind == layout::Event::enter) entered = event.tick;
        if (event.kind == layout::Event::leave && entered > 0)
          work = std::min(work + process.clock.length_of(event.tick - entered), time_limit);
      });
    } catch (const Malformed&) {  // NOLINT(bugprone-empty-catch): the pass that reads the lanes reports it
    }
  }
  return work;
}

// Plain processes beside the ranks of a job are its helpers. Without ranks, the busiest stands for its rank.
void drop_helpers(std::vector<Process>& processes, Diagnostics& diagnostics) {
  std::set<std::string> with_ranks;
  for (const Process& process : processes) {
    if (!process.is_plain) with_ranks.insert({process.origin, process.run});
  }
  const auto is_helper = [&](const Process& one) {
    return one.is_plain && (with_ranks.contains(one.origin) || with_ranks.contains(one.run));
  };
  std::erase_if(processes, is_helper);
  std::map<std::pair<std::string, Rank>, std::pair<Time, std::string>> busiest;
  for (const Process& one : processes) {
    if (one.is_plain)
      busiest[{one.run, one.rank}] = std::max(busiest[{one.run, one.rank}], {work_in(one), one.file.name()});
  }
  const auto is_lesser = [&](const Process& one) {
    return one.is_plain && one.file.name() != busiest[{one.run, one.rank}].second;
  };
  const auto first = std::ranges::find_if(processes, is_lesser);
  if (first == processes.end()) return;
  const std::string example(file_name(first->file.name()));
  const std::size_t count = std::erase_if(processes, is_lesser);
  diagnostics.add(
      {"other_processes", count,
       fmt::format("only the busiest process is read, and {} left out; for another, name its file, as in {}",
                   counted(count, "other"), example)});
}

// A job that another has spawned is read only where it stands alone.
void keep_last_run(std::vector<Process>& processes, Diagnostics& diagnostics) {
  const bool names_tell_runs = !part_runs_of_one_id(processes);
  const auto order = [](const Process& one) { return std::tuple(!one.is_spawned, one.clock.last_known(), one.run); };
  const std::string last = std::ranges::max_element(processes, {}, order)->run;
  std::set<std::string> others;
  std::set<std::string> spawned;
  for (const Process& process : processes) {
    if (process.run != last) (process.is_spawned ? spawned : others).insert(process.run);
  }
  if (!others.empty()) {
    diagnostics.add({"other_runs", others.size(),
                     fmt::format("the files are of {}, and only the last, {}, is read; for another, name its files, as "
                                 "in {}",
                                 counted(others.size() + 1, "run"), last,
                                 files_of_run(processes, *others.begin(), names_tell_runs))});
  }
  if (!spawned.empty()) {
    diagnostics.add({"spawned_jobs", spawned.size(),
                     fmt::format("{} left out, since each has ranks of its own; to read one, name its files, as in "
                                 "{}",
                                 counted(spawned.size(), "spawned job"),
                                 files_of_run(processes, *spawned.begin(), names_tell_runs))});
  }
  std::erase_if(processes, [&](const Process& process) { return process.run != last; });
}

// The ranks of a host have one monotonic clock, which keeps the order of their events better than the date that each
// read beside it. Version 1 compared the clocks itself.
void share_clocks_within_hosts(std::span<Process> processes) {
  std::map<std::string, Time> offsets;
  for (Process& process : processes) {
    const Time difference = offsets.try_emplace(process.host, process.own_offset).first->second - process.own_offset;
    if (process.file.version() > 1 && std::abs(difference) < most_disagreement) process.clock.shift(difference);
  }
}

void warn_of_gaps(std::span<const Process> processes, Diagnostics& diagnostics) {
  std::map<std::string, std::uint64_t> stops;
  std::map<std::string, std::uint64_t> repairs;
  std::map<std::string, std::uint64_t> remarks;
  RankRoll roll;
  for (const Process& process : processes) {
    roll.add_present(process.rank);
    roll.declare(static_cast<Rank>(std::min<std::uint64_t>(process.ranks, std::numeric_limits<Rank>::max())));
    if (!process.why_stopped.empty()) ++stops[process.why_stopped];
    if (!process.ended_well() && process.why_stopped.empty() && !process.is_damaged) {
      diagnostics.note(unfinished_rank,
                       {static_cast<std::uint64_t>(process.rank), 0, fmt::format("rank {}", process.rank)});
    }
    for (const auto& [text, count] : process.repairs) repairs[text] += count;
    for (const std::string& text : process.remarks) ++remarks[text];
  }
  for (const auto& [why, count] : stops) {
    diagnostics.add(
        {"recording_stopped", count, fmt::format("recording stopped early on {}: {}", counted(count, "rank"), why)});
  }
  for (std::size_t listed = 0; const auto& [text, count] : repairs) {
    if (listed++ < most_repairs_listed)
      diagnostics.add({"repaired_exit", count, fmt::format("{} ({})", text, counted(count, "time"))});
  }
  for (const auto& [text, count] : remarks) diagnostics.add({"not_sampled", count, text});
  roll.warn_of_missing(diagnostics, "recording");
}

}  // namespace

std::vector<Process> processes_of_last_run(std::span<const Input> inputs, Reading& reading) {
  std::vector<Process> processes = processes_of(inputs, reading);
  drop_helpers(processes, reading.trace.diagnostics);
  keep_last_run(processes, reading.trace.diagnostics);
  std::ranges::stable_sort(processes, {}, &Process::rank);
  if (const auto twin = std::ranges::adjacent_find(processes, {}, &Process::rank); twin != processes.end()) {
    throw Error(fmt::format("{} and {} are both of rank {} of one run. Name one of them.", twin->file.name(),
                            std::next(twin)->file.name(), twin->rank));
  }
  share_clocks_within_hosts(processes);
  warn_of_gaps(processes, reading.trace.diagnostics);
  return processes;
}

}  // namespace ranksight::recording
