// Time per function or call path, with its spread over ranks.
#pragma once

#include <array>
#include <map>
#include <vector>

#include <tuple>
#include "analysis/index_window.hpp"
#include "analysis/spread.hpp"
#include "base/hash_map.hpp"
#include "base/sparse_sums.hpp"
#include "model/id_map.hpp"
#include "model/selection.hpp"
#include "model/sink.hpp"
#include "model/trace.hpp"

namespace ranksight {

struct ProfileQuestion {
  Selection selection{};
  bool tree = false;  // a row per call path, not per function
  IndexWindow cut{};
};

struct TimerFigures {
  Int128 inclusive_cpu = 0;
  Int128 exclusive_cpu = 0;
  std::optional<std::uint64_t> max_heap;
};

struct ProfileRow {
  FunctionId function = FunctionId::idle;
  ContextId context = ContextId::idle;  // only in a tree
  std::uint64_t calls = 0;
  Spread inclusive{};
  Spread exclusive{};
  std::optional<TimerFigures> timed{};

  // The row of the work between recorded calls has no function, context or calls of its own.
  bool is_gap() const { return function == FunctionId::idle; }
  const Function& function_in(const Trace& trace) const;
  std::vector<std::string> path_in(const Trace& trace) const;
};

// Where the main thread of one rank spends its time.
struct RankLoad {
  Rank rank = 0;
  std::array<Time, category_count> exclusive{};  // by category, without idleness; the gaps' work computes

  Time of(Category category) const { return exclusive.at(raw(category)); }
  Time working() const { return of(Category::compute) + of(Category::io); }
  Time cooperating() const { return of(Category::communication) + of(Category::synchronisation); }
};

struct Profile {
  bool tree = false;
  std::vector<ProfileRow> rows{};  // by falling exclusive time
  std::vector<RankLoad> loads{};   // of every selected rank, rising
  Int128 busy = 0;                 // all exclusive time that has a share

  // A profiler's labels have none, but a tree needs its steps, which hold the calls.
  bool has_share(const ProfileRow& row, const Trace& trace) const;
  Profile without_labels(const Trace& trace) const;
};

class ProfileSums final : public Sink {
 public:
  static constexpr Needs needs{.timeline = true, .totals_will_do = true};

  ProfileSums(const Trace& trace, const ProfileQuestion& question) : trace_(trace), question_(question) {}

  void begin_lane(LaneId lane) override;
  void add(const Batch& batch) override;
  void end_lane() override;
  void merge(ProfileSums& other);
  void renumber(const IdMap& ids);
  static auto members(auto& self) { return std::tie(self.partial_ranks_, self.rows_, self.main_lanes_); }

  // Once the whole input is read.
  Profile result();

 private:
  struct PathSum {
    Time exclusive = 0;
    std::uint64_t calls = 0;
    Time below = 0;  // in the paths that continue this one
  };

  struct RowSum {
    Int128 inclusive = 0;
    Int128 exclusive = 0;
    std::uint64_t calls = 0;

    void merge(const RowSum& other);
  };

  // A spread needs a rank's whole sum, so a rank waits here until all its lanes are in.
  struct PartialRank {
    std::size_t lanes = 0;
    IntegerMap<RowSum> rows;

    static auto members(auto& self) { return std::tie(self.lanes, self.rows); }
  };

  struct RowSpread {
    std::uint64_t calls = 0;
    SpreadSum inclusive;
    SpreadSum exclusive;

    static auto members(auto& self) { return std::tie(self.calls, self.inclusive, self.exclusive); }
  };

  struct MainLane {
    RankLoad load;
    Time in_calls = 0;  // outside pauses
  };

  std::uint32_t row_of(ContextId context) const;
  bool counts_as_inclusive(ContextId context) const;
  void sum_paths_into_rows();
  void take_sums();
  void note_paused_calls(std::span<const Step> steps);
  void note_load();
  void add_loads_and_gaps(Profile& profile, std::span<const Rank> ranks) const;
  void add_to_spread(Rank rank, std::uint32_t row, const RowSum& sum);
  void close_rank(Rank rank);

  const Trace& trace_;
  const ProfileQuestion& question_;

  LaneId lane_{};
  bool selected_ = false;
  Step latest_{};
  std::vector<Window> pauses_;
  Time paused_in_calls_ = 0;
  SparseSums<PathSum> lane_paths_;
  SparseSums<RowSum> lane_rows_;

  std::map<Rank, PartialRank> partial_ranks_;
  std::vector<RowSpread> rows_;  // by function, or by context in a tree
  std::vector<MainLane> main_lanes_;
};

}  // namespace ranksight
