// Why a run is slow: which rank, which call, how many seconds, and what mending it would save.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/ids.hpp"

namespace ranksight {

// Its texts are plain sentences, in which a function's name stands between backticks.
struct Finding {
  // docs/verdict.md and docs/fabric.md list them.
  std::string kind;
  std::vector<Rank> ranks{};
  std::vector<std::string> hosts{};
  std::optional<std::string> function{};
  std::optional<Int128> lost{};          // the time that other ranks wait because of it, summed over them
  std::optional<Time> saving{};          // how much shorter the run would be without it
  std::string pattern{};                 // always, phase, few_steps or wanders; empty where it does not apply
  bool weak = false;                     // judged without following the waits
  std::vector<std::string> sentences{};  // the first is the headline
  std::vector<std::string> evidence{};
  std::string command{};                 // the ranksight command that shows it
  std::vector<std::string> arguments{};  // what follows that command's input

  bool accuses() const { return kind.starts_with("slow_") || kind == "corrupt_data"; }
};

// Of the POP model, each from 0 to 1.
struct Efficiency {
  double load_balance = 0;
  double communication = 0;
  double parallel = 0;
};

// Time in calls that communicate, split into kinds of waiting and the rest.
struct WaitSplit {
  Int128 late_sender = 0;
  Int128 late_receiver = 0;
  Int128 collective = 0;        // barriers and all-reduces
  Int128 other_collective = 0;  // the rest, such as waiting for a broadcast's root
  Int128 moving = 0;

  Int128 waiting() const { return late_sender + late_receiver + collective + other_collective; }

  void merge(const WaitSplit& other) {
    late_sender += other.late_sender;
    late_receiver += other.late_receiver;
    collective += other.collective;
    other_collective += other.other_collective;
    moving += other.moving;
  }
};

struct WaitRow {
  Rank rank = no_rank;     // none in a sum over ranks
  std::string function{};  // empty in a sum over calls
  WaitSplit split{};
};

struct Waits {
  WaitSplit total;
  std::vector<WaitRow> by_rank;      // rising
  std::vector<WaitRow> by_function;  // by falling waiting time
  std::vector<WaitRow> by_rank_and_function;
};

struct PathShare {
  Rank rank = 0;
  std::string function{};
  Time time = 0;
};

struct PathStretch {
  Rank rank = 0;
  Window time{};
};

// The chain of work and messages without any waiting that ends with the run.
struct CriticalPath {
  Time length = 0;
  std::vector<PathShare> shares;       // by falling time
  std::vector<PathStretch> stretches;  // in order
};

struct Iterations {
  std::string step;  // the function that marks them
  std::size_t count = 0;
  Time mean_length = 0;
};

// Of all the streams of one rank together.
struct GpuUse {
  Rank rank = 0;
  Time busy = 0;  // some kernel runs
  Time idle = 0;
  Time communication = 0;
  Time exposed_communication = 0;  // while no other kernel runs
};

struct Verdict {
  std::vector<Finding> findings;   // the most costly first; none if nothing stands out
  std::vector<std::string> notes;  // on what the trace lacks, and how that weakens the verdict
  bool is_partial = false;         // ranks or stretches of time are missing
  std::optional<Efficiency> efficiency;
  std::optional<Waits> waits;
  std::optional<CriticalPath> critical_path;
  std::optional<Iterations> iterations;
  std::vector<GpuUse> gpus;
  std::vector<Time> clock_offsets;  // of every rank, rising
  std::vector<double> clock_drifts;

  // What stands in the place of findings where there are none.
  std::string summary() const {
    return is_partial ? "There is no verdict on the whole run: part of it is missing, and the rest shows no fault."
                      : "Nothing stands out.";
  }
};

}  // namespace ranksight
