// Each routine's figures over a run of ranks.
#pragma once

#include <array>
#include <map>
#include <string>

#include "probe/timers/process_timers.hpp"

namespace ranksight::probe {

// Of one number on each rank. Ties go to the lowest rank.
struct RankSpread {
  double sum = 0;
  double min = 0;
  double max = 0;
  int min_rank = 0;
  int max_rank = 0;

  static RankSpread of(double value, int rank) { return {value, value, value, rank, rank}; }
  void merge(const RankSpread& later);
};

// In seconds.
struct Times {
  RankSpread wall;
  RankSpread cpu;
};

struct RoutineFigures {
  double calls = 0;
  Times local;
  Times overall;
  RankSpread heap;  // KiB

  static RoutineFigures none_on(int rank);
  void merge(const RoutineFigures& later);
};

// Over all threads and ranks.
struct PathFigures {
  double calls = 0;
  double wall = 0;  // in seconds, with all that it calls
};

// Between the routines of a path. It is below every character of a name, so a path is followed by those that continue
// it.
constexpr char path_separator = '\0';

struct Summary {
  int first_rank = 0;
  int ranks = 1;
  Times run{};
  RankSpread cost{};  // of the timers themselves
  std::map<std::string, RoutineFigures> routines{};
  std::map<std::string, std::uint64_t> repairs{};
  std::map<std::string, PathFigures> paths{};  // those with a thousandth of some thread's time

  static Summary of(const ProcessSums& sums, int rank);

  // Of the ranks that follow these. A routine that one side lacks counts as 0 there.
  void merge(const Summary& later);

  // For another process of the same job.
  std::string packed() const;
  static Summary unpacked(std::string_view bytes);
};

}  // namespace ranksight::probe
