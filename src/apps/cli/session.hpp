#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "analysis/census.hpp"
#include "apps/cli/command.hpp"
#include "apps/cli/progress_bar.hpp"
#include "apps/cli/source.hpp"
#include "base/file_watch.hpp"
#include "graph/clock_repair.hpp"

namespace ranksight {

enum class Access {
  one_pass,  // `feed` will do, and durations are all that count
  placed,    // `feed` will do, but the origin or the span counts, and so do the clocks
  judged,    // `by_time`, but for a fabric test, which has no times
  by_time,   // the command needs `index`
  drawn,     // and draws frames from it
  whole,     // the same, but any input will do
};

// For a command that has more to do while an index is made.
struct Watcher {
  std::function<void()> on_inputs_found{};
  Progress::Listener on_progress{};
};

// Those that must not change while they are read.
std::vector<std::string> files_to_watch(const Source& source, const Options& options);

// One run as a command sees it: opens the input, feeds it to the command's analyses, and shows the answer.
class Session {
 public:
  explicit Session(const Options& options, Access access = Access::one_pass, const Watcher& watcher = {});

  // Whole only with an index, or after `feed`.
  const Trace& trace() const { return index_ ? index_->trace() : trace_; }

  // The same, but perhaps without its functions and contexts.
  const Trace& outline() const { return index_ ? index_->outline() : trace_; }

  const Selection& selection() const { return selection_; }
  const Index& index() const { return *index_; }
  const File& index_file() const { return *index_file_; }
  Progress& progress() { return bar_.progress(); }

  // Sends the events between --from and --until to the consumers. Without an index it can be called only once.
  void feed(const std::vector<Consumer*>& consumers);

  // After `feed`: the accumulators of all workers and processes as one. Without an index the ids are the leader's,
  // which alone goes on.
  template <class Accumulator>
  Accumulator& total(Accumulated<Accumulator>& sums) {
    if (!index_ && !team().leads()) sums.merged().renumber(to_leader_);
    Accumulator& whole = sums.merged_up(team());
    if (index_) {
      team().broadcast(whole);
    } else if (!team().leads()) {
      throw Dismissed();
    }
    return whole;
  }

  // Feeds `others` too.
  Census take_census(std::vector<Consumer*> others = {});

  // With an index, or after `feed`.
  const Clocks& clocks() const { return *clocks_; }

  // The selected part of the fabric test, if there is one. With an index, or after `feed`.
  SharedFabric fabric();

  // With an index.
  SyncGraph sync_graph();

  // --from and --until, or else the ends of the run. Not empty.
  Window window() const;

  void warn(std::string code, std::string text) { diagnostics_.add({std::move(code), 1, std::move(text)}); }

  // Of a window of the run's time.
  void warn_if_outside_run(const Window& window);

  // Of the input and the command.
  std::vector<Warning> warnings() const;

  // Prints the warnings, for a command that has written its own result.
  ExitStatus finish();

  // Prints the answer and the warnings. Only the leader goes on.
  ExitStatus show(const Answer& answer);

 private:
  Team& team() const { return *options_.workspace.team; }
  void end_reading();
  void set_clocks(const ClockRepair& repair);

  const Options& options_;
  bool repairs_clocks_;
  Selection selection_;
  Source source_;
  std::optional<FileWatch> input_watch_;  // until the input has been read
  ProgressBar bar_;
  Trace trace_;  // of an input that is read straight into the analyses
  IdMap to_leader_;
  std::optional<File> index_file_;
  std::unique_ptr<Index> index_;
  std::optional<Clocks> clocks_;
  Diagnostics diagnostics_;
};

}  // namespace ranksight
