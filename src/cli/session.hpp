#pragma once

#include <optional>
#include <vector>

#include "cli/command.hpp"
#include "model/clock.hpp"
#include "model/selection.hpp"
#include "read/job.hpp"
#include "store/index.hpp"

namespace ranksight {

enum class Access {
  one_pass,  // `feed` will do
  by_time,   // the command needs `index`
};

// One run as a command sees it: opens the input, feeds it to the command's analyses, and shows the answer.
class Session {
 public:
  explicit Session(const Options& options, Access access = Access::one_pass);

  // Whole only after `feed`.
  const Trace& trace() const { return index_ ? index_->trace() : trace_; }
  const Selection& selection() const { return selection_; }

  // Sends the events between --from and --until to the consumers.
  void feed(const std::vector<Consumer*>& consumers);

  const Index& index() const { return *index_; }

  // Of a window of the run's time.
  void warn_if_outside_run(const Window& window);

  // With an index, or after `feed`.
  const Clocks& clocks() const { return *clocks_; }

  // Prints the answer and the warnings.
  ExitStatus show(const Answer& answer);

 private:
  const Options& options_;
  Selection selection_;
  Job job_;
  Trace trace_;  // of an input that is read straight into the analyses
  std::optional<Index> index_;
  Diagnostics diagnostics_;
  std::optional<Clocks> clocks_;
};

}  // namespace ranksight
