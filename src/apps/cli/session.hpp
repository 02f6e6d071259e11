#pragma once

#include "apps/cli/command.hpp"
#include "apps/cli/progress_bar.hpp"
#include "engine/run.hpp"

namespace ranksight {

// A run in the terminal: with a progress bar while it is read, and its answer and warnings printed.
class Session {
 public:
  // The options' output is guarded too.
  explicit Session(const Options& options, Access access = Access::one_pass, const Watcher& watcher = {},
                   OutputKind kind = OutputKind::other);

  Run& operator*() { return run_; }
  Run* operator->() { return &run_; }

  // Prints the warnings, for a command that has written its own result.
  ExitStatus finish();

  // Prints the answer and the warnings. Only the leader goes on.
  ExitStatus show(const Answer& answer);

 private:
  const Options& options_;
  ProgressBar bar_;
  Run run_;
};

}  // namespace ranksight
