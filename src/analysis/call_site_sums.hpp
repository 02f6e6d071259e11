// Sums the calls of all lanes into the rows of CallSites.
#pragma once

#include <limits>
#include <map>
#include <tuple>

#include "analysis/call_sites.hpp"
#include "analysis/site_walker.hpp"
#include "model/id_map.hpp"
#include "model/selection.hpp"

namespace ranksight {

struct CallSitesQuestion {
  Selection selection{};
  IndexWindow cut{};
  bool has_sums = false;  // those of a long recording count too
};

class CallSiteSums final : public Sink {
 public:
  static constexpr Needs needs{.timeline = true, .transfers = true};

  CallSiteSums(const Trace& trace, const CallSitesQuestion& question)
      : trace_(trace), question_(question), walker_(trace, question.cut) {}

  void begin_lane(LaneId lane) override;
  void add(const Batch& batch) override;
  void end_lane() override;
  void merge(const CallSiteSums& other);
  void renumber(const IdMap& ids);
  static auto members(auto& self) { return std::tie(self.partial_ranks_, self.rows_); }

  // Once the whole input is read.
  CallSites result();

 private:
  struct Key {
    FunctionId function = FunctionId::idle;
    SiteId site = SiteId::none;
    FunctionId caller = FunctionId::idle;  // only where there is no site

    auto operator<=>(const Key&) const = default;
  };

  // A spread needs a rank's whole sum, so a rank waits here until all its lanes are in.
  struct PartialRank {
    std::size_t lanes = 0;
    std::map<Key, CallSum> rows;

    static auto members(auto& self) { return std::tie(self.lanes, self.rows); }
  };

  struct Row {
    CallSum all;
    SpreadSum time;
    double least_mean_bytes = std::numeric_limits<double>::infinity();
    double most_mean_bytes = 0;
    std::map<FunctionId, Int128> time_by_caller;

    static auto members(auto& self) {
      return std::tie(self.all, self.time, self.least_mean_bytes, self.most_mean_bytes, self.time_by_caller);
    }
  };

  void close_rank(Rank rank);
  FunctionId main_caller(const Row& row) const;

  const Trace& trace_;
  const CallSitesQuestion& question_;
  SiteWalker walker_;
  LaneId lane_{};
  Rank rank_ = no_rank;  // of the lane, if it is selected
  std::map<Rank, PartialRank> partial_ranks_;
  std::map<Key, Row> rows_;
};

}  // namespace ranksight
