#pragma once

#include <chrono>
#include <mutex>

#include "base/progress.hpp"

namespace ranksight {

// Shows a job's progress on standard error, if that is a terminal and the job takes long enough to wonder.
class ProgressBar {
 public:
  explicit ProgressBar(bool quiet);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void erase();

  // Empty if there is nothing to show.
  Progress::Listener listener();

 private:
  void draw(const Progress::State& state);

  std::mutex drawing_;
  std::chrono::steady_clock::time_point next_draw_;
  bool drawn_ = false;
  bool is_shown_;
};

}  // namespace ranksight
