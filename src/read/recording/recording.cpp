#include "read/recording/recording.hpp"

#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "base/units.hpp"
#include "read/flaws.hpp"
#include "read/recording/lanes.hpp"
#include "read/recording/source_lines.hpp"
#include "read/sharing.hpp"

namespace ranksight::recording {
namespace {

constexpr Flaw unfinished_rank{"unfinished", "rank", "not finished: the job was killed, hangs or still runs"};
constexpr Flaw damaged_definitions{"damaged_definitions", "file", "with damaged definitions; all before them is kept"};
constexpr std::size_t most_repairs_listed = 10;

// Of the run that ended last, by rank.
std::vector<Process> processes_of_last_run(std::span<const Input> inputs, Reading& reading) {
  std::vector<std::optional<Process>> all(inputs.size());
  parallel_for(all.size(), [&](std::size_t at) { all[at].emplace(inputs[at], reading); });
  std::set<std::string> runs;
  std::pair<Time, std::string> last;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const Process& process = *all[at];
    const Place place{at, 0, process.file.name()};
    if (process.file.is_cut() || process.run.empty()) {
      reading.trace.diagnostics.note(flaws::cut_file, place);
    } else if (process.is_damaged) {
      reading.trace.diagnostics.note(damaged_definitions, place);
    }
    if (process.run.empty()) continue;
    runs.insert(process.run);
    last = std::max(last, {process.clock.last_known(), process.run});
  }
  if (runs.empty()) {
    throw Error(fmt::format("{}: this recording ends before it says whose it is. Check that the copy is whole.",
                            inputs.front().name()));
  }
  if (runs.size() > 1) {
    reading.trace.diagnostics.add({"other_runs", runs.size() - 1,
                                   fmt::format("the files are of {}, and only the last, {}, is read; for another, name "
                                               "its files, as in 'RUN-rank%.rsrec'",
                                               counted(runs.size(), "run"), last.second)});
  }
  std::vector<Process> chosen;
  for (std::optional<Process>& process : all) {
    if (process->run == last.second) chosen.push_back(std::move(*process));
  }
  std::ranges::stable_sort(chosen, {}, &Process::rank);
  if (const auto twin = std::ranges::adjacent_find(chosen, {}, &Process::rank); twin != chosen.end()) {
    throw Error(fmt::format("{} and {} are both of rank {} of one run. Name one of them.", twin->file.name(),
                            std::next(twin)->file.name(), twin->rank));
  }
  return chosen;
}

void warn_of_gaps(std::span<const Process> processes, Diagnostics& diagnostics) {
  std::map<std::string, std::uint64_t> stops;
  std::map<std::string, std::uint64_t> repairs;
  for (const Process& process : processes) {
    if (!process.why_stopped.empty()) ++stops[process.why_stopped];
    if (!process.ended_well() && process.why_stopped.empty()) {
      diagnostics.note(unfinished_rank,
                       {static_cast<std::uint64_t>(process.rank), 0, fmt::format("rank {}", process.rank)});
    }
    for (const auto& [text, count] : process.repairs) repairs[text] += count;
  }
  for (const auto& [why, count] : stops) {
    diagnostics.add(
        {"recording_stopped", count, fmt::format("recording stopped early on {}: {}", counted(count, "rank"), why)});
  }
  for (std::size_t listed = 0; const auto& [text, count] : repairs) {
    if (listed++ < most_repairs_listed)
      diagnostics.add({"repaired_exit", count, fmt::format("{} ({})", text, counted(count, "time"))});
  }
  if (const std::uint64_t ranks = std::ranges::max_element(processes, {}, &Process::ranks)->ranks;
      ranks > processes.size()) {
    diagnostics.add(
        {"missing_ranks", ranks - processes.size(),
         fmt::format("{} of the job's {} left no file here", ranks - processes.size(), counted(ranks, "rank"))});
  }
}

std::vector<PathUse> path_uses(std::span<const Process> processes, CallTree& tree) {
  std::vector<PathUse> uses;
  for (const Process& process : processes) {
    for (const auto& [stream, totals] : process.totals) {
      std::vector<ContextId> contexts = {ContextId::idle};
      for (const PathTotals& path : totals.paths) {
        contexts.push_back(tree.child(contexts[path.parent], process.calls[path.call].function));
        uses.push_back({process.rank, contexts.back(), path.calls, path.cpu,
                        path.heap == 0 ? std::nullopt : std::optional(path.heap - 1)});
      }
    }
  }
  return uses;
}

struct RecordedThread {
  const Member* member;
  std::uint32_t stream;
  LaneId lane;
};

std::vector<RecordedThread> add_lanes(std::span<const Member> members, Trace& trace) {
  std::vector<RecordedThread> threads;
  for (const Member& member : members) {
    const Process& process = member.process;
    std::vector<std::uint32_t> streams = process.file.thread_streams();
    if (trace.timeline == Timeline::summed) {
      for (const auto& [stream, totals] : process.totals) streams.push_back(stream);
    }
    if (streams.empty()) streams = {layout::main_thread_stream};
    for (const std::uint32_t stream : streams) {
      const Lane lane{.rank = process.rank, .thread = std::int64_t{stream} - 1, .host = process.host};
      threads.push_back({&member, stream, trace.lanes.add(lane)});
    }
  }
  trace.lanes.seal();
  return threads;
}

void read_recording(std::span<const Input> inputs, Reading& reading) {
  Trace& trace = reading.trace;
  std::vector<Process> processes = processes_of_last_run(inputs, reading);
  warn_of_gaps(processes, trace.diagnostics);
  resolve_sites(processes, trace);
  Communicators communicators;
  std::vector<Member> members;
  for (Process& process : processes) {
    for (Call& call : process.calls) call.function = trace.functions.intern(call.name);
    members.push_back({process, communicators.of(process)});
  }
  const bool has_events =
      std::ranges::any_of(processes, [](const Process& one) { return !one.file.thread_streams().empty(); });
  trace.timeline = has_events ? Timeline::instrumented : Timeline::summed;
  const bool is_over =
      std::ranges::all_of(processes, [](const Process& one) { return one.ended_well() || !one.why_stopped.empty(); });
  JobEnd end = is_over || !has_events ? JobEnd{} : find_job_end(members, trace.sites);
  trace.recorded =
      std::make_shared<Recorded>(Recorded{path_uses(processes, trace.contexts), std::move(end.standstills)});

  const std::vector<RecordedThread> threads = add_lanes(members, trace);
  std::vector<LaneId> lanes;
  lanes.reserve(threads.size());
  for (const RecordedThread& thread : threads) lanes.push_back(thread.lane);
  const Shares shares = share_lanes(
      reading, lanes, [&](std::size_t at) { return threads[at].member->process.file.bytes_of(threads[at].stream); });
  const OwnShare noting(reading);
  reading.progress.start(shares.own().size());
  shares.for_each_own([&](std::size_t at) {
    const auto& [member, stream, lane] = threads[at];
    const auto totals = member->process.totals.find(stream);
    if (has_events || totals == member->process.totals.end()) {
      write_events(*member, stream, lane, end.time, reading);
    } else {
      write_totals(member->process, totals->second, lane, reading);
    }
    reading.progress.advance(1);
  });
}

}  // namespace

constexpr Format format{.name = "ranksight",
                        .recognises = starts_like_recording,
                        .read = read_recording,
                        .may_grow = may_grow,
                        .is_shared_out = true};

}  // namespace ranksight::recording
