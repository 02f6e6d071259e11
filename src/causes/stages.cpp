#include "causes/stages.hpp"

namespace ranksight {
namespace {

std::optional<Time> end_of_start_up(const StoredLane& lane, const std::vector<ContextUse>& uses) {
  StepBuffer buffer;
  bool has_begun = false;
  for (std::uint64_t block = 0; block < lane.block_count(); ++block) {
    for (const Step& step : lane.steps(block, buffer)) {
      const bool starts = uses[raw(step.context)].stage == Stage::start_up;
      if (has_begun && !starts) return step.time;
      has_begun = starts;
    }
  }
  return std::nullopt;
}

std::optional<Time> begin_of_shut_down(const StoredLane& lane, const std::vector<ContextUse>& uses) {
  StepBuffer buffer;
  std::optional<Time> begin;
  for (std::uint64_t block = lane.block_count(); block-- > 0;) {
    const std::span<const Step> steps = lane.steps(block, buffer);
    for (std::size_t at = steps.size(); at-- > 0;) {
      if (uses[raw(steps[at].context)].stage == Stage::shut_down) {
        begin = steps[at].time;
      } else if (begin) {
        return begin;
      }
    }
  }
  return begin;
}

}  // namespace

Stages stages_of(const StoredLane& lane, const std::vector<ContextUse>& uses, bool has_start_up, bool has_shut_down) {
  return {has_start_up ? end_of_start_up(lane, uses) : std::nullopt,
          has_shut_down ? begin_of_shut_down(lane, uses) : std::nullopt};
}

}  // namespace ranksight
