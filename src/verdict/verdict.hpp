// Why a run is slow: which rank, which call, how many seconds, and what mending it would save.
#pragma once

#include "causes/figures.hpp"
#include "verdict/detectors/all.hpp"
#include "verdict/evidence/judged.hpp"

namespace ranksight {

inline bool is_unfinished(const Finding& finding) { return std::holds_alternative<Unfinished>(finding.facts); }

struct Iterations {
  std::string step;  // the function that marks them
  std::size_t count = 0;
  Time mean_length = 0;
};

// What is missing of the run.
struct Gaps {
  std::vector<std::string> missing_ranks{};  // the reader's warnings
  bool has_pauses = false;
  bool is_own_recording = false;
  bool has_no_work = false;  // dumps of a flight recorder, which tell only whether the job hangs
  bool ends_early = false;
  bool is_in_cycles = false;     // the pauses lie between a profiler's cycles, each of which is whole
  std::vector<Rank> left_out{};  // too little of them is recorded
};

// How well the calls of the ranks could be tied together.
struct Ties {
  bool is_sampled = false;
  bool meetings_by_name = false;
  std::uint64_t messages = 0;
  std::uint64_t guessed = 0;
  std::uint64_t unmatched = 0;
  bool lacks_mpi = false;  // of a recording, which would have shown its calls
};

struct Verdict {
  std::vector<Finding> findings;             // the most costly first; none if nothing stands out
  std::vector<Found<StartUp>> minor_starts;  // too small for a finding
  Judged judged;
  Gaps gaps;
  std::optional<Ties> ties;  // none if there is nothing to judge
  Ledger ledger;
  std::optional<Waits> waits;
  std::optional<CriticalPath> critical_path;
  std::optional<Iterations> iterations;
  GpuTables gpu_tables;
  std::vector<Time> clock_offsets;  // of every rank, rising
  std::vector<double> clock_drifts;

  // Ranks or stretches of time are missing.
  bool is_partial() const {
    return !gaps.missing_ranks.empty() || (judged.has_holes() && !gaps.is_in_cycles) || gaps.ends_early ||
           !gaps.left_out.empty();
  }
};

}  // namespace ranksight
