// What is kept of each of several runs that are set side by side.
#pragma once

#include <map>

#include "analysis/run_totals.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

// A part of the span, in nanoseconds of one worker.
struct SpanPart {
  Cause cause = Cause::useful;
  double time = 0;
  double waited_for = 0;  // of `time`: others wait for it, since some ranks have more of it
};

// By function. What is in none has the name of its cause instead, after a line feed.
using SpanParts = std::map<std::string, SpanPart>;
std::optional<std::string> function_of_part(const std::string& key);

struct RunSummary {
  std::string name;  // as the user gave it
  std::string format;
  RunTotals totals;
  Ledger ledger;
  std::optional<Iterations> steps;
  bool lacks_ranks = false;
  bool is_cut_short = false;  // the job did not finish, or its records end before it did
  SpanParts parts;            // they add up to the span

  std::size_t ranks() const { return totals.loads.size(); }
  std::size_t workers() const { return std::max(ledger.workers, ledger.is_of_gpus ? 1 : ranks()); }

  // A profiler's schedule, and not the job, has decided how many steps there are.
  bool is_excerpt() const { return steps && step_label.starts_with(steps->step); }
};

RunSummary summarise_run(std::string name, std::string format, RunTotals totals, const Verdict& verdict);

// The same span by the causes of the ledger alone.
SpanParts parts_by_cause(const RunSummary& run);

// Throws Error if two are of different programs. Else tells whether they all name their functions alike.
bool check_same_program(std::span<const RunSummary> runs);

}  // namespace ranksight
