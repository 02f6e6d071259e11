// What is measured of a run's losses, as plain values.
#pragma once

#include <optional>
#include <string>
#include <vector>
#include "model/ids.hpp"

namespace ranksight {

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
  Int128 no_progress = 0;       // a large message stands still until its other end is back in MPI
  Int128 collective = 0;        // barriers and all-reduces
  Int128 other_collective = 0;  // the rest, such as waiting for a broadcast's root
  Int128 moving = 0;

  Int128 waiting() const { return late_sender + late_receiver + no_progress + collective + other_collective; }

  void merge(const WaitSplit& other) {
    late_sender += other.late_sender;
    late_receiver += other.late_receiver;
    no_progress += other.no_progress;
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

// A call, and where it is made.
struct CallPlace {
  std::string function{};
  std::string place{};  // "solver.c:88"; may be empty
};

// The calls of one function from one site, on all ranks.
struct SiteWaits {
  FunctionId function = FunctionId::idle;
  SiteId site = SiteId::none;
  CallPlace name{};
  WaitSplit split{};
  Int128 time_before = 0;  // since the calls before them
};

struct Waits {
  WaitSplit total;
  std::vector<WaitRow> by_rank;      // rising
  std::vector<WaitRow> by_function;  // by falling waiting time
  std::vector<WaitRow> by_rank_and_function;
  std::vector<SiteWaits> by_site;  // by falling waiting time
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
  std::vector<PathShare> shares{};       // by falling time
  std::vector<PathStretch> stretches{};  // in order

  // Of the stretches for most of which the next rank waited, so that the two worked one after the other.
  Time in_turns = 0;
  std::optional<CallPlace> turns_wait_in{};  // the call that waits most for those
};

// Of all the streams of one GPU together, from its first kernel to its last.
struct GpuUse {
  Rank rank = 0;
  std::int32_t device = 0;
  Time busy = 0;  // some kernel runs
  Time idle = 0;
  Time communication = 0;
  Time exposed_communication = 0;  // while no other kernel runs
  Time exposed_copies = 0;         // while no kernel runs, also before the first and after the last
};

}  // namespace ranksight
