#pragma once

#include <list>

#include "analysis/frame.hpp"
#include "serve/query.hpp"

namespace ranksight {

// Answers /api/frame, one request at a time.
class FrameService {
 public:
  explicit FrameService(const ServedRun& run) : run_(run) {}

  Response answer(const Query& query);

 private:
  FrameEngine& engine_for(std::vector<LaneId> lanes);

  const ServedRun& run_;
  Progress progress_;
  std::list<std::pair<std::vector<LaneId>, FrameEngine>> engines_;  // the last used first
  Frame frame_;
};

}  // namespace ranksight
