// One program at several sizes: how it scales, what limits it, and how it would go on.
#pragma once

#include "study/laws.hpp"
#include "study/run_summary.hpp"

namespace ranksight {

struct ScalingQuestion {
  bool is_weak = false;  // the problem grows with the job
  std::optional<std::size_t> predict{};
};

// The mean of the runs of one size. Ratios are to the smallest size.
struct ScalingSize {
  std::size_t size = 0;
  std::size_t ranks = 0;
  std::size_t repeats = 0;
  Time span = 0;
  Time shortest = 0;
  Time longest = 0;
  double speedup = 0;
  double efficiency = 0;
  Ledger ledger{};
  std::optional<double> computation_scalability{};
};

// A part of the span that is longer at the largest size than perfect scaling would make it.
struct ScalingLimit {
  std::optional<std::string> function{};
  Cause cause = Cause::useful;
  Time first = 0;  // on a worker, at the smallest size
  Time last = 0;
  Time excess = 0;
  std::optional<Term> law{};  // none if the sizes are too few, or none fits
  bool is_law_of_all = true;  // and not of a part of its time
  bool is_uneven = false;     // others wait for the ranks that have it
};

struct Prediction {
  std::size_t size = 0;
  Time span = 0;
  Time low = 0;
  Time high = 0;
  double efficiency = 0;
  std::optional<std::size_t> last_efficient{};  // the last size with half the efficiency; none within reach
  std::size_t reach = 0;                        // the largest size that is ever predicted
};

struct Refusal {
  enum class Reason : std::uint8_t { few_sizes, too_far, poor_fit, fails_backtest, too_wide };

  Reason reason = Reason::few_sizes;
  std::size_t size = 0;  // the reach, or where it is off
  double error = 0;
};

struct Scaling {
  bool is_weak = false;
  std::string unit = "rank";                  // of the sizes; "worker" or "GPU" if all runs have as many ranks
  std::optional<std::size_t> common_steps{};  // to which the spans of a profiler's excerpts are brought
  std::vector<ScalingSize> sizes{};           // rising
  std::vector<ScalingLimit> limits{};         // by falling excess, but what the ledger sets aside comes last
  std::optional<Prediction> prediction{};
  std::optional<Refusal> refusal{};

  double efficiency_at(double size, double span) const;
};

// Throws Error unless they are whole runs of one program at two sizes or more.
Scaling scaling_of(std::vector<RunSummary> runs, const ScalingQuestion& question);

}  // namespace ranksight
