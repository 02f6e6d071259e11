#pragma once

#include <map>
#include <memory>
#include <optional>
#include "analysis/call_sites.hpp"
#include "analysis/traffic.hpp"
#include "causes/exchange.hpp"
#include "causes/figures.hpp"
#include "causes/outcome.hpp"
#include "causes/thread_team.hpp"
#include "gpu/figures.hpp"
#include "model/recorded.hpp"
#include "model/sites.hpp"
#include "model/tally.hpp"
#include "verdict/evidence/finding.hpp"
#include "verdict/evidence/sampled_work.hpp"
#include "verdict/evidence/stops.hpp"
#include "verdict/evidence/suspects.hpp"

namespace ranksight {

enum class Network : std::uint8_t { as_recorded, ideal };

// The run, played again without some excesses.
struct Trial {
  Lineup without;
  Network network = Network::as_recorded;

  auto operator<=>(const Trial&) const = default;
};

// What only the events themselves can tell of a loop.
class LoopEvents {
 public:
  virtual ~LoopEvents() = default;

  virtual std::vector<Outcome> replay(std::vector<Trial> trials) const = 0;

  // From the first work of step `first` to the last of `count` steps, in the run's time.
  virtual Window window_of_steps(std::uint32_t rank, std::size_t first, std::size_t count) const = 0;

  // The numbers of those that the rank's work is on.
  virtual std::vector<std::uint32_t> lanes_of(std::uint32_t rank) const = 0;
};

// The work of the run by the steps of one of its loops.
struct Loop {
  const WorkTable& work;
  StopComparison stops;
  Suspects suspects;
  std::unique_ptr<const LoopEvents> events;
};

// The gets, puts or sends of one source line or call path that leave their rank's memory.
struct MessageSite {
  Operation operation = Operation::send;
  std::string place{};  // may be empty
  std::optional<std::string> function{};
  Tally bytes{};
  bool is_timed = false;  // they are made by a call that communicates
};

// What takes a further pass over the run, and is worked out only when a detector asks.
class RunEvents {
 public:
  virtual ~RunEvents() = default;

  virtual const CallSites& call_sites() const = 0;
  virtual std::vector<Exchange> exchanges() const = 0;
  virtual Time saving_without_io() const = 0;
  virtual Time saving_without_starving(Network network) const = 0;

  // If each rank were busy for that much less.
  virtual Time saving_if_less_busy(std::span<const Time> by_rank) const = 0;
};

// A rank with several workers.
struct RankThreads {
  std::uint32_t rank = 0;
  ThreadTeam workers{};
  Int128 idle = 0;  // its part of the ledger's `threads`
};

// Of a rank's workers together. Cores rise, and there are none if it has no samples.
struct RankCores {
  std::size_t workers = 1;
  std::vector<std::uint32_t> allowed{};
  std::vector<std::uint32_t> used{};
};

struct GpuEvidence {
  const GpuFacts& facts;
  const GpuPricer& pricer;
};

// All that a detector may look at.
struct Evidence {
  const FunctionTable& functions;
  const SiteTable& sites;
  const RunEvents& events;
  Judged judged{};
  Ledger ledger{};
  std::vector<Loop> loops{};  // the main one first; none unless there are ranks to compare
  std::span<const SiteWaits> waits{};
  std::map<FunctionId, Int128> blind_calls{};  // the time in calls whose waiting cannot be followed
  std::vector<RankThreads> threads{};
  std::optional<CriticalPath> critical_path{};
  std::vector<MessageSite> message_sites{};
  std::span<const Flow> flows{};
  std::span<const Standstill> standstills{};
  SampledWork sampled{};
  std::map<FunctionId, Int128> formatting{};  // of text, by the function that has it done
  std::vector<RankCores> cores{};             // by rank, in a recording
  std::optional<GpuEvidence> gpus{};          // then there are no loops and no threads

  bool is_ailing() const;

  // What a finding must explain, if it takes this share in a run that is mostly useful.
  double least_share(double when_healthy) const;

  // Of the time that all ranks together wait, for each of their workers.
  Int128 on_all_workers(Int128 time) const;

  // None for the work between recorded calls.
  std::optional<std::string> name_of(FunctionId function) const;
  std::string place_of(SiteId site) const;

  // The ranks and their hosts.
  Focus focus_on(std::span<const std::uint32_t> ranks) const;
};

}  // namespace ranksight
