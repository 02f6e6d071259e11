#include "engine/run.hpp"
#include <fmt/format.h>
#include "analysis/gaps.hpp"
#include "base/units.hpp"
#include "engine/outputs.hpp"
#include "graph/sync_collector.hpp"
#include "model/recorded.hpp"
#include "store/stored_clocks.hpp"
#include "team/team.hpp"

namespace ranksight {
namespace {

Selection checked_selection(const RunRequest& request) {
  if (request.window.begin >= request.window.end) throw UsageError("--from must be earlier than --until.");
  return {request.ranks, request.hosts};
}

}  // namespace

Run::Run(RunRequest request, Access access, const Watcher& watcher)
    : request_(std::move(request)),
      repairs_clocks_(request_.repair_clocks && (access != Access::one_pass || !request_.window.is_everything())),
      selection_(checked_selection(request_)),
      source_(request_, access == Access::by_time || access == Access::whole),
      progress_(watcher.on_progress) {
  check_outputs(request_, source_);
  if (watcher.on_inputs_found) watcher.on_inputs_found();
  index_file_ = source_.find_index();
  if (!index_file_) input_watch_.emplace(source_.paths_to_watch());
  // Time 0 is known only at the end of the input, so a window too is cut from an index.
  const bool is_cut = !request_.window.is_everything();
  const bool needs_index = access >= (source_.is_fabric_test() ? Access::by_time : Access::judged);
  if (!index_file_ && (needs_index || is_cut)) index_file_ = source_.make_index(progress_, access >= Access::drawn);
  if (!index_file_ && !source_.is_shared_out()) dismiss_followers();
  if (!index_file_) return;
  end_reading();
  index_ = std::make_unique<Index>(*index_file_, source_.is_cached());
  if (access == Access::by_time || access == Access::drawn || is_cut) require_timeline();
  set_clocks(repairs_clocks_ ? read_clock_repair(*index_) : ClockRepair{});
  warn_if_outside_run(request_.window);
}

void Run::require_timeline() const {
  if (outline().timeline != Timeline::summed) return;
  throw Error(
      "these timers recorded sums and no timeline, so they cannot answer questions about a time. Use `report` or "
      "`profile`, or run the program again with RANKSIGHT_TRACE=1.");
}

void Run::end_reading() {
  input_watch_.reset();
  refuse_changed_files();
}

void Run::set_clocks(const ClockRepair& repair) {
  clocks_.emplace(outline().lanes, repair.corrections);
  if (const std::optional<Warning> warning = repair.warning(outline().lanes)) diagnostics_.add(*warning);
}

void Run::feed(const std::vector<Consumer*>& consumers) {
  Consumers all(consumers);
  if (index_) {
    StepsIfPaused exact(all, trace());
    index_->replay(exact, selection_, clocks(), request_.window, progress_, team_of(request_.workspace));
  } else if (repairs_clocks_) {
    const SyncRoom room(request_.workspace, progress_);
    Accumulated<SyncCollector> collector(trace_, room);
    Consumers with_collector({&all, &collector});
    source_.read(trace_, with_collector, progress_);
    set_clocks(repair_clocks(collector.merged().result(Shares::alone(trace_.lanes.ranks().size())), trace_));
  } else {
    to_leader_ = source_.read(trace_, all, progress_);
    set_clocks({});
  }
  if (trace().recorded && request_.window.is_everything() && leads())
    all.local().add({.sums = trace().recorded->transfer_sums});
  end_reading();
}

SharedFabric Run::fabric() {
  const SharedFabric beside = source_.fabric_beside_index(diagnostics_, progress_);
  if (!outline().is_fabric_test()) return beside ? beside : outline().fabric;  // the filters are of the trace's ranks
  return selected(outline().fabric, selection_);
}

const Graph& Run::graph() {
  if (!graph_) graph_ = source_.take_graph();
  if (!graph_) graph_ = graph_of(*index_, request_.workspace, progress_);
  return *graph_;
}

void Run::warn_if_outside_run(const Window& window) {
  if (window.end > 0 && window.begin <= clocks().span()) return;
  diagnostics_.add(
      {"outside_run", 1,
       fmt::format("the time asked for lies outside the run, which spans 0 to {}; a bare number is seconds",
                   duration_text(clocks().span()))});
}

Window Run::window() const {
  const Window& asked = request_.window;
  const Time begin = asked.begin == Window{}.begin ? std::min<Time>(0, asked.end - 1) : asked.begin;
  return {begin, asked.end == Window{}.end ? std::max(clocks().span(), begin + 1) : asked.end};
}

std::vector<Warning> Run::warnings() const {
  std::vector<Warning> all = source_.warnings(outline());
  std::ranges::move(diagnostics_.warnings(), std::back_inserter(all));
  const LaneTable& lanes = outline().lanes;
  if (!lanes.shown().empty() && selection_.lanes(lanes).empty())
    all.push_back({"nothing_selected", 1, "no rank matches --ranks and --hosts; `ranksight info` lists them"});
  return all;
}

bool Run::leads() const { return team_of(request_.workspace).leads(); }
bool Run::has_followers() const { return !team_of(request_.workspace).is_alone(); }
void Run::relay_bytes(std::string& bytes) const { team_of(request_.workspace).broadcast(bytes); }
void Run::dismiss_followers() const { team_of(request_.workspace).disband(); }

}  // namespace ranksight
