#include "read/recording/recording.hpp"

#include "read/recording/amendments.hpp"
#include "read/recording/lanes.hpp"
#include "read/recording/runs.hpp"
#include "read/recording/samples.hpp"
#include "read/recording/standstill.hpp"
#include "read/recording/summed.hpp"
#include "read/sharing.hpp"

namespace ranksight::recording {
namespace {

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

std::vector<RankPause> pauses_of(std::span<const Process> processes) {
  std::vector<RankPause> all;
  for (const Process& process : processes) {
    for (const Pause& pause : process.pauses) {
      all.push_back({process.rank, process.clock.time_of(pause.begin),
                     pause.end ? process.clock.time_of(*pause.end) : time_limit});
    }
  }
  return all;
}

// What has to be known of the samples before any lane is written.
struct SampleCensus {
  explicit SampleCensus(std::span<const Process> processes) : by_frame(processes.size()), placements(processes.size()) {
    parallel_for(processes.size(), [&](std::size_t at) {
      by_frame[at].resize(processes[at].frames.size());
      for (const std::uint32_t stream : processes[at].file.thread_streams()) {
        const std::vector<Sample> samples = samples_of(processes[at], stream);
        for (const Sample& sample : samples) by_frame[at][sample.frame] += static_cast<std::uint64_t>(sample.weight());
        if (!samples.empty()) placements[at][stream] = placement_of(processes[at], stream, samples);
      }
    });
  }

  // These are by process.
  std::vector<std::vector<std::uint64_t>> by_frame;
  std::vector<std::map<std::uint32_t, Placement>> placements;  // by stream
};

bool has_tag_classes(const Process& process) {
  return std::ranges::any_of(process.file.sums(), [](const auto& one) { return one.second.has_tag_classes; });
}

std::vector<RecordedThread> add_lanes(std::span<const Member> members, Trace& trace) {
  std::vector<RecordedThread> threads;
  for (const Member& member : members) {
    const Process& process = member.process;
    std::vector<std::uint32_t> streams = process.file.thread_streams();
    if (trace.timeline == Timeline::summed) {
      for (const auto& [stream, totals] : process.totals) streams.push_back(stream);
    }
    if (streams.empty() ||
        (process.file.version() > 2 && streams.front() != layout::main_thread_stream && !process.spots.empty()))
      streams.insert(streams.begin(), layout::main_thread_stream);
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
  SampleCensus census(processes);
  const RunStacks stacks(processes, census.by_frame, trace);
  Communicators communicators;
  std::vector<Member> members;
  members.reserve(processes.size());
  const bool counts_tag_classes = std::ranges::any_of(processes, has_tag_classes);
  for (const Process& process : processes) members.push_back({process, communicators.of(process), counts_tag_classes});
  amend_messages(processes, members);
  const bool has_events = std::ranges::any_of(
      processes, [](const Process& one) { return one.is_plain || !one.file.thread_streams().empty(); });
  trace.timeline = has_events ? Timeline::instrumented : Timeline::summed;
  const bool is_over =
      std::ranges::all_of(processes, [](const Process& one) { return one.ended_well() || one.is_cut_off(); });
  JobEnd end = is_over || !has_events ? JobEnd{} : find_job_end(members, trace.sites);
  const Series series(members, communicators.first_free_id());
  const bool pause_equally_often = std::ranges::all_of(
      processes, [&](const Process& one) { return one.pauses.size() == processes.front().pauses.size(); });
  const Process& first = processes.front();
  const auto recorded = std::make_shared<Recorded>(
      Recorded{path_uses(processes, trace.contexts), std::move(end.standstills), pauses_of(processes),
               pause_equally_often && series.are_alike(), first.started ? first.clock.time_of(*first.started) : 0,
               first.is_plain || stacks.starved != FunctionId::idle});

  recorded->lines = stacks.lines;
  recorded->source_files = stacks.source_files;
  recorded->is_made_here = std::ranges::all_of(processes, &Process::is_made_here);
  const std::vector<RecordedThread> threads = add_lanes(members, trace);
  std::vector<LaneId> lanes;
  lanes.reserve(threads.size());
  for (const RecordedThread& thread : threads) {
    lanes.push_back(thread.lane);
    add_sums(thread, stacks, trace, *recorded);
    if (auto placed =
            census.placements[static_cast<std::size_t>(thread.member - members.data())].extract(thread.stream))
      recorded->placements.emplace_back(std::move(placed.mapped())).lane = thread.lane;
  }
  trace.recorded = recorded;
  const ReadersShare share = ReadersShare::of_lanes(
      reading, lanes, [&](std::size_t at) { return threads[at].member->process.file.bytes_of(threads[at].stream); });
  const OwnShare noting(reading);
  reading.progress.start(share.own().size());
  share.for_each_own([&](std::size_t at) {
    const auto& [member, stream, lane] = threads[at];
    const auto totals = member->process.totals.find(stream);
    if (has_events || totals == member->process.totals.end()) {
      write_events(threads[at], {series, stacks, end.time}, reading);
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
