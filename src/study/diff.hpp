// What changed between two runs, or two sets of repeated runs. Every change is of the means, after minus before.
#pragma once

#include "study/run_summary.hpp"

namespace ranksight {

struct BeforeAfter {
  Int128 before = 0;
  Int128 after = 0;
  std::optional<Int128> margin{};  // of the change, at 95%; known only of repeated runs

  Int128 amount() const { return after - before; }
  Int128 size() const { return after < before ? before - after : after - before; }
  bool may_be_noise() const { return margin && size() <= *margin; }

  // Exact. Any growth from nothing is more.
  bool grew_by_more_than(std::int64_t parts, std::int64_t whole) const { return amount() * whole > before * parts; }
};

enum class Presence { both, before_only, after_only };

struct FunctionChange {
  std::string name;
  Category category = Category::compute;
  Presence presence = Presence::both;
  BeforeAfter calls{};
  BeforeAfter exclusive{};
  BeforeAfter inclusive{};
  BeforeAfter own{};  // as FunctionTotal has it
  bool is_estimated = false;
};

// Of the rank's main thread.
struct RankChange {
  Rank rank = 0;
  Presence presence = Presence::both;
  BeforeAfter working{};
  BeforeAfter communicating{};
};

struct FlowChange {
  Rank from = 0;
  Rank to = 0;
  BeforeAfter messages{};
  BeforeAfter bytes{};
};

// Of one worker.
struct CauseChange {
  Cause cause = Cause::useful;
  BeforeAfter time{};
};

// Of runs that have different numbers of the same step.
struct StepChange {
  std::string step{};
  BeforeAfter count{};
  BeforeAfter length{};
  bool is_of_excerpts = false;
};

// In each list the greatest change is first. What one run lacks counts as 0 there.
struct Diff {
  std::optional<BeforeAfter> span;
  bool counts_calls = true;  // neither run is sampled
  BeforeAfter runs;
  std::optional<StepChange> steps;
  std::vector<CauseChange> causes;    // of a step, if there is `steps`; none unless all runs have a ledger
  std::optional<std::string> blamed;  // the function that has most of the main cause's change
  BeforeAfter rank_count;
  BeforeAfter messages;
  BeforeAfter bytes;
  std::vector<FunctionChange> functions;
  std::vector<RankChange> ranks;  // those in both runs before the others
  std::vector<FlowChange> flows;  // only those that changed

  // The step's length where runs differ in their steps, and else the span.
  std::optional<BeforeAfter> pace() const { return steps ? steps->length : span; }

  // The greatest change that goes the way of the pace. Null if that has not changed beyond its noise.
  const CauseChange* main_cause() const;
};

// Neither side is empty.
Diff diff_of(std::span<const RunSummary> before, std::span<const RunSummary> after);

}  // namespace ranksight
