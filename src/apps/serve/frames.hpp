#pragma once

#include <list>

#include "analysis/frame.hpp"
#include "apps/serve/query.hpp"

namespace ranksight {

// Answers /api/frame, one request at a time.
class FrameService {
 public:
  FrameService(const ServedRun& run, Workspace workspace) : run_(run), workspace_(std::move(workspace)) {}

  Response answer(const Query& query);

 private:
  FrameEngine& engine_for(std::vector<LaneId> lanes);

  const ServedRun& run_;
  Workspace workspace_;
  Progress progress_;
  std::list<std::pair<std::vector<LaneId>, FrameEngine>> engines_;  // the last used first
  Frame frame_;
};

}  // namespace ranksight
