#include "apps/cli/session.hpp"

#include <fmt/format.h>

#include "apps/cli/outputs.hpp"
#include "apps/cli/show.hpp"
#include "base/units.hpp"
#include "graph/sync_collector.hpp"
#include "store/stored_clocks.hpp"

namespace ranksight {
namespace {

Selection checked_selection(const Options& options) {
  if (options.window.begin >= options.window.end) throw UsageError("--from must be earlier than --until.");
  return {options.ranks, options.hosts};
}

}  // namespace

std::vector<std::string> files_to_watch(const Source& source, const Options& options) {
  // What is not cached is a pipe, an index, whose mapping is watched, or the recording of a job that still runs.
  return source.is_cached() && options.workspace.team->leads() ? source.paths() : std::vector<std::string>();
}

Session::Session(const Options& options, Access access, const Watcher& watcher)
    : options_(options),
      repairs_clocks_(options.repair_clocks && (access != Access::one_pass || !options.window.is_everything())),
      selection_(checked_selection(options)),
      source_(options),
      bar_(options.quiet, watcher.on_progress) {
  check_outputs(options, source_);
  if (watcher.on_inputs_found) watcher.on_inputs_found();
  index_file_ = source_.find_index();
  if (!index_file_) input_watch_.emplace(files_to_watch(source_, options));
  // Time 0 is known only at the end of the input, so a window too is cut from an index.
  const bool needs_index = access >= (source_.is_fabric_test() ? Access::by_time : Access::judged);
  if (!index_file_ && (needs_index || !options.window.is_everything())) {
    index_file_ = source_.make_index(progress(), access >= Access::drawn);
  }
  if (!index_file_ && !source_.is_shared_out()) team().disband();
  if (!index_file_) return;
  end_reading();
  index_ = std::make_unique<Index>(*index_file_, source_.is_cached());
  if (outline().timeline == Timeline::summed &&
      (access == Access::by_time || access == Access::drawn || !options.window.is_everything())) {
    throw Error(
        "these timers recorded sums and no timeline, so nothing can be asked of a time. Use `report` or `profile`, or "
        "run the program again with RANKSIGHT_TRACE=1.");
  }
  set_clocks(repairs_clocks_ ? read_clock_repair(*index_) : ClockRepair{});
  warn_if_outside_run(options.window);
}

void Session::end_reading() {
  input_watch_.reset();
  refuse_changed_files();
}

void Session::set_clocks(const ClockRepair& repair) {
  clocks_.emplace(outline().lanes, repair.corrections);
  if (const std::optional<Warning> warning = repair.warning(outline().lanes)) diagnostics_.add(*warning);
}

SharedFabric Session::fabric() {
  const SharedFabric beside = source_.fabric_beside_index(diagnostics_, progress());
  if (!outline().is_fabric_test()) return beside ? beside : outline().fabric;  // the filters are of the trace's ranks
  return selected(outline().fabric, selection_);
}

SyncGraph Session::sync_graph() {
  std::optional<SyncGraph> graph = source_.take_graph();
  return graph ? std::move(*graph) : sync_graph_of(*index_, options_.workspace, progress());
}

void Session::warn_if_outside_run(const Window& window) {
  if (window.end > 0 && window.begin <= clocks().span()) return;
  warn("outside_run",
       fmt::format("the time asked for lies outside the run, which spans 0 to {}; a bare number is seconds",
                   duration_text(clocks().span())));
}

Window Session::window() const {
  const Window& asked = options_.window;
  const Time begin = asked.begin == Window{}.begin ? std::min<Time>(0, asked.end - 1) : asked.begin;
  return {begin, asked.end == Window{}.end ? std::max(clocks().span(), begin + 1) : asked.end};
}

void Session::feed(const std::vector<Consumer*>& consumers) {
  Consumers all(consumers);
  if (index_) {
    index_->replay(all, selection_, clocks(), options_.window, progress(), team());
  } else if (repairs_clocks_) {
    const std::shared_ptr<SpillArena> arena = arena_for_sync(options_.workspace);
    Accumulated<SyncCollector> collector(trace_, arena);
    Consumers with_collector({&all, &collector});
    source_.read(trace_, with_collector, progress());
    set_clocks(repair_clocks(collector.merged().result(Shares::alone(trace_.lanes.ranks().size()))));
  } else {
    to_leader_ = source_.read(trace_, all, progress());
    set_clocks({});
  }
  end_reading();
}

Census Session::take_census(std::vector<Consumer*> others) {
  EventCounts counts;
  if (index_ && options_.window.is_everything()) {
    for (const LaneId lane : outline().lanes.all()) {
      if (selection_.includes(outline().lanes[lane])) counts.merge(index_->counts(lane));
    }
    if (!others.empty()) feed(others);
  } else {
    Accumulated<EventCounter> counter(trace(), selection_);
    others.push_back(&counter);
    feed(others);
    counts = total(counter).result();
  }
  return ranksight::take_census(outline(), clocks(), selection_, counts);
}

std::vector<Warning> Session::warnings() const {
  std::vector<Warning> all = source_.warnings(outline());
  std::ranges::move(diagnostics_.warnings(), std::back_inserter(all));
  const LaneTable& lanes = outline().lanes;
  if (!lanes.shown().empty() && selection_.lanes(lanes).empty())
    all.push_back({"nothing_selected", 1, "no rank matches --ranks and --hosts; `ranksight info` lists them"});
  return all;
}

ExitStatus Session::finish() {
  bar_.erase();
  return show_warnings(warnings(), options_);
}

ExitStatus Session::show(const Answer& answer) {
  team().disband();
  bar_.erase();
  return show_answer(answer, warnings(), options_);
}

}  // namespace ranksight
