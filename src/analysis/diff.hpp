// What changed between two runs. Every change is after minus before.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/profile.hpp"
#include "analysis/traffic.hpp"

namespace ranksight {

struct FunctionTotal {
  std::string name;
  Category category = Category::compute;
  std::uint64_t calls = 0;
  Int128 exclusive = 0;
  Int128 inclusive = 0;
  bool is_estimated = false;  // from the samples of a recording
};

// All of a run that is compared. It does not refer to the run's trace.
struct RunTotals {
  std::optional<Time> span;  // none for an input without a timeline or without records
  bool sampled = false;
  std::vector<FunctionTotal> functions;  // by name
  std::vector<RankLoad> loads;
  Traffic traffic;
};

RunTotals run_totals(const Trace& trace, Time span, Profile profile, Traffic traffic);

struct BeforeAfter {
  Int128 before = 0;
  Int128 after = 0;

  Int128 amount() const { return after - before; }
  Int128 size() const { return after < before ? before - after : after - before; }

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

// In each list the greatest change is first. What one run lacks counts as 0 there.
struct Diff {
  std::optional<BeforeAfter> span;
  bool counts_calls = true;  // neither run is sampled
  BeforeAfter rank_count;
  BeforeAfter messages;
  BeforeAfter bytes;
  std::vector<FunctionChange> functions;
  std::vector<RankChange> ranks;  // those in both runs before the others
  std::vector<FlowChange> flows;  // only those that changed
};

Diff diff_of(const RunTotals& before, const RunTotals& after);

}  // namespace ranksight
