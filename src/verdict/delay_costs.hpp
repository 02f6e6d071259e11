#pragma once

#include <map>
#include <optional>
#include <span>

#include "verdict/what_if.hpp"

namespace ranksight {

struct Cost {
  Int128 waiting = 0;  // of the other ranks
  Time saving = 0;
  std::optional<FunctionId> waiting_in{};
  std::optional<std::uint32_t> through{};  // a victim that passes most of it on
  bool weak = false;                       // estimated from the work alone
};

// The excesses of one rank, the greatest first.
struct Suspect {
  std::vector<Excess> excesses;
  double amount = 0;
  std::optional<Relief> relief{};

  std::uint32_t rank() const { return excesses.front().rank; }
};

// What suspects cost, by playing the run without their extra work.
class Appraiser {
 public:
  // `unexplained`, by rank, is the time in cooperation that no known wait accounts for.
  Appraiser(const Scope& scope, const WorkTable& table, const WhatIf& what_if, const std::vector<Time>& unexplained);

  // Of `guilty`, in a run in which `mended` are already as fast as the rest. Where the others lose much time in calls
  // whose waits cannot be followed, it is estimated as if every step lasted as long as its busiest rank's work.
  Cost cost_of(std::span<Suspect* const> guilty, std::span<Suspect* const> mended = {});

 private:
  const Outcome& outcome_without(std::span<Suspect* const> some, std::span<Suspect* const> more);
  Cost followed_cost(std::span<Suspect* const> guilty, std::span<Suspect* const> mended);
  double busiest_work(std::span<Suspect* const> some, std::span<Suspect* const> more) const;

  const Scope& scope_;
  const WorkTable& table_;
  const WhatIf& what_if_;
  const std::vector<Time>& unexplained_;
  Time much_unexplained_ = 0;  // what a quarter of the ranks have at least
  std::map<std::vector<const Suspect*>, Outcome> outcomes_;
};

}  // namespace ranksight
