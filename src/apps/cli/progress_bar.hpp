#pragma once

#include <chrono>
#include <mutex>

#include "base/progress.hpp"

namespace ranksight {

// Shows a job's progress on standard error, if that is a terminal and the job takes long enough to wonder.
class ProgressBar {
 public:
  // `also` is told of all progress.
  explicit ProgressBar(bool quiet, const Progress::Listener& also = {});
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  void erase();

  Progress& progress() { return progress_; }

 private:
  void draw(std::uint64_t done, std::uint64_t total);

  std::mutex drawing_;
  std::chrono::steady_clock::time_point next_draw_;
  bool drawn_ = false;
  Progress progress_;
};

}  // namespace ranksight
