#pragma once

#include <atomic>
#include <exception>

#include "apps/serve/frames.hpp"

namespace ranksight {

// The processes of a team behind one viewer. Each draws its own lanes, and the arrows that end on them.
class Crew {
 public:
  Crew(const ServedRun& run, const Judgement& judgement)
      : run_(run), judgement_(judgement), frames_(run, run.engine.request().workspace) {}

  static bool answers(std::string_view path) { return path == "/api/frame" || path == "/api/overlay"; }

  // For the leader, one request at a time.
  Response lead(const Request& request);

  // Throws what has put the team out of step, if anything has. Any thread may call it.
  void rethrow_failure() const {
    if (has_failed_) std::rethrow_exception(failure_);
  }

  [[noreturn]] void follow();

 private:
  Response answer_together(Request& request);

  const ServedRun& run_;
  const Judgement& judgement_;
  FrameService frames_;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace ranksight
