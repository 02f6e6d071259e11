#pragma once

#include <memory>
#include <optional>
#include "analysis/call_sites.hpp"

#include "analysis/find.hpp"
#include "analysis/frame.hpp"
#include "analysis/index_window.hpp"
#include "analysis/stacks.hpp"
#include "base/encoding.hpp"
#include "base/file_watch.hpp"
#include "engine/report.hpp"
#include "engine/source.hpp"
#include "graph/clock_repair.hpp"
#include "inspect/source_files.hpp"

namespace ranksight {

// What will be asked of a run, which decides whether it needs an index. Each allows what those before it do.
enum class Access {
  one_pass,  // one table, in which durations are all that count
  placed,    // one table, in which the origin or the span counts, and so do the clocks
  judged,    // `report`
  by_time,   // any questions, if the input has times
  drawn,     // frames too, but not the details of calls
  whole,     // frames and details, and any input will do
};

// For a caller that shows how far the work is.
struct Watcher {
  Progress::Listener on_progress{};
  std::function<void()> on_inputs_found{};
};

// One run: opens it, filters it, keeps its index in the cache, and answers questions. It prints nothing. Functions
// throw Error for an input that cannot be used, and UsageError for a request that will not do.
//
// Several processes can work on one run. They all ask the same questions in the same order, and the leader gets the
// answers.
class Run {
 public:
  explicit Run(RunRequest request, Access access = Access::one_pass, const Watcher& watcher = {});

  // Tables of the selected ranks, in the window. Without an index, only one can be asked for.
  Census census();
  Profile profile(bool tree);
  CallSites call_sites();
  Sites sites(SitesQuestion question);
  Traffic traffic(bool internal);

  Report report(const ReportQuestion& question);

  // These need `Access::by_time`.
  std::vector<LaneStack> stacks_at(Time time);
  std::vector<FunctionId> look_up(const std::string& name, bool is_pattern);  // warns if there are none
  Occurrences find(std::vector<FunctionId> functions, std::size_t most);
  FrameEngine frames();
  const Graph& graph();
  void require_timeline() const;
  SourceAccess source_access() const { return {source_.is_made_here(index()), request_.source_folder}; }

  // The selected part of the fabric test, if there is one. With an index, or after a table.
  SharedFabric fabric();

  // Of the input and of the questions so far.
  std::vector<Warning> warnings() const;

  // Whole only with an index, or after a table. The outline may lack functions and contexts.
  const Trace& trace() const { return index_ ? index_->trace() : trace_; }
  const Trace& outline() const { return index_ ? index_->outline() : trace_; }
  const Clocks& clocks() const { return *clocks_; }

  const RunRequest& request() const { return request_; }
  const Selection& selection() const { return selection_; }
  const Index& index() const { return *index_; }
  const File& index_file() const { return *index_file_; }
  Progress& progress() { return progress_; }

  // The window that was asked for, or else the ends of the run. Not empty.
  Window window() const;

  bool leads() const;
  bool has_followers() const;

  // Gives the followers the leader's value, so that they can ask the next question with it.
  template <class Value>
  void relay(Value& value) const {
    std::string bytes = leads() ? encoded(value) : "";
    relay_bytes(bytes);
    if (!leads()) decode(bytes, value);
  }

  // The leader goes on alone, and the followers' work ends here.
  void dismiss_followers() const;

 private:
  void relay_bytes(std::string& bytes) const;
  void end_reading();
  void set_clocks(const ClockRepair& repair);
  void warn_if_outside_run(const Window& window);

  IndexWindow index_window() const;

  // Sends the events in the window to the consumers.
  void feed(const std::vector<Consumer*>& consumers);
  Census take_census(std::vector<Consumer*> others);

  // After `feed`: the result of all workers and processes.
  template <class Accumulator>
  auto total(Accumulated<Accumulator>& sums);

  template <class Accumulator, class Question>
  auto answer(const Question& question);

  RunRequest request_;
  bool repairs_clocks_;
  Selection selection_;
  Source source_;
  std::optional<FileWatch> input_watch_;  // until the input has been read
  Progress progress_;
  Trace trace_;  // of an input that is read straight into the analyses
  IdMap to_leader_;
  std::optional<File> index_file_;
  std::unique_ptr<Index> index_;
  std::optional<Clocks> clocks_;
  std::optional<Graph> graph_;
  Diagnostics diagnostics_;
};

}  // namespace ranksight
