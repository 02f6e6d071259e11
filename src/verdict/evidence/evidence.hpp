#pragma once

#include <memory>
#include <optional>
#include "analysis/traffic.hpp"
#include "causes/figures.hpp"
#include "causes/outcome.hpp"
#include "model/recorded.hpp"
#include "model/tally.hpp"
#include "verdict/evidence/suspects.hpp"

namespace ranksight {

// What only the events themselves can tell of a loop.
class LoopEvents {
 public:
  virtual ~LoopEvents() = default;

  // The run, played again without these excesses.
  virtual Outcome replay_without(const Lineup& suspects) const = 0;

  // From the first work of step `first` to the last of `count` steps, in the run's time.
  virtual Window window_of_steps(std::uint32_t rank, std::size_t first, std::size_t count) const = 0;

  // The numbers of those that the rank's work is on.
  virtual std::vector<std::uint32_t> lanes_of(std::uint32_t rank) const = 0;
};

// The work of the run by the steps of one of its loops, or on its GPUs.
struct Loop {
  const WorkTable& work;
  Suspects suspects;
  std::unique_ptr<const LoopEvents> events;
};

// The gets, puts or sends of one source line or call path that leave their rank's memory.
struct MessageSite {
  Operation operation = Operation::send;
  std::string place{};  // may be empty
  std::optional<std::string> function{};
  Tally bytes{};
};

// All that a detector may look at.
struct Evidence {
  const FunctionTable& functions;
  Judged judged{};
  std::vector<Loop> loops{};  // none unless there are ranks to compare
  std::optional<CriticalPath> critical_path{};
  std::vector<MessageSite> message_sites{};
  std::span<const Flow> flows{};
  std::span<const Standstill> standstills{};
};

}  // namespace ranksight
