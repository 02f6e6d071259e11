#pragma once

#include <functional>
#include <list>
#include <random>
#include "verdict/detectors/all.hpp"
#include "verdict/evidence/evidence.hpp"
#include "verdict/verdict.hpp"

namespace ranksight::testing {

constexpr Time millisecond = 1'000'000;

// The answers of further passes, as a test sets them.
struct MadeUpEvents final : RunEvents {
  const CallSites& call_sites() const override { return calls; }
  std::vector<Exchange> exchanges() const override { return between_hosts; }
  Time saving_without_io() const override { return io_saving; }
  Time saving_without_starving(Network /*network*/) const override { return 0; }
  Time saving_if_less_busy(std::span<const Time> by_rank) const override { return std::ranges::min(by_rank); }

  CallSites calls;
  std::vector<Exchange> between_hosts;
  Time io_saving = 0;
};

// A run in which all ranks meet after each step, so that a step lasts as long as its busiest rank's work.
class MadeUpRun {
 public:
  using Work = std::function<double(std::uint32_t rank, std::size_t step)>;  // in milliseconds

  MadeUpRun(std::uint32_t ranks, std::size_t steps);

  // With 1% of noise. No name stands for the work between calls.
  MadeUpRun& works(std::string_view function, const Work& work);

  // Each rank does, on top of its steps.
  MadeUpRun& loses(Cause cause, Time milliseconds);

  // Over all ranks, and with one message in each.
  MadeUpRun& calls(std::string_view function, std::uint64_t count, std::uint64_t bytes_each, Time milliseconds);

  template <class Kind>
  std::vector<Found<Kind>> find() {
    return Kind::find(finished());
  }

  // After ranking.
  Verdict verdict();
  std::vector<std::string_view> kinds_found();

  FunctionTable functions;
  SiteTable sites;
  MadeUpEvents events;
  Evidence evidence{functions, sites, events};

 private:
  const Evidence& finished();

  WorkTable table_;
  std::mt19937 random_{1};
};

}  // namespace ranksight::testing
