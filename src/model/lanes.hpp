#pragma once

#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <tuple>
#include "base/append_only.hpp"
#include "base/diagnostics.hpp"
#include "model/ids.hpp"

namespace ranksight {

enum class LaneKind : std::uint8_t {
  thread,
  gpu,
  side,  // holds only metrics or annotations: it counts for the span, but users see no lane
};

std::string_view name_of(LaneKind kind);

struct Lane {
  Rank rank = 0;
  std::int64_t thread = 0;  // the input's number for it, else its place within the rank
  std::string name{};
  LaneKind kind = LaneKind::thread;
  std::string host{};          // empty if unknown
  std::uint64_t tiebreak = 0;  // orders lanes that agree in rank, thread and name
  Extent extent{};             // of all its records, also those that the model does not keep
  std::uint32_t number = 0;    // what users see as its id; set by `seal`
  std::uint32_t reader = 0;    // the process of the team that has its events
  std::int32_t device = 0;     // of a stream: the number of its GPU, by which a rank tells its GPUs apart

  static auto members(auto& self) {
    return std::tie(self.rank, self.thread, self.name, self.kind, self.host, self.tiebreak, self.extent, self.reader,
                    self.device);
  }
};

// A reader adds and edits lanes until it knows them all, seals the table, and only then writes lanes to the sink.
class LaneTable {
 public:
  // From any thread.
  LaneId add(Lane lane);
  void cover(LaneId id, const Extent& extent);

  Lane& edit(LaneId id) { return lanes_[raw(id)]; }
  const Lane& operator[](LaneId id) const { return lanes_[raw(id)]; }
  std::uint32_t size() const { return lanes_.size(); }

  // Numbers the lanes: by rank, CPU threads before GPU streams, then by GPU and thread. Side lanes come after all
  // others.
  void seal();

  // By number.
  std::span<const LaneId> all() const { return order_; }
  std::span<const LaneId> shown() const { return all().first(shown_count_); }

  // The ranks that have a shown lane, rising.
  std::span<const Rank> ranks() const { return ranks_; }

  // Where a rank is in `ranks`; past the end if it is absent.
  std::size_t position_of(Rank rank) const;

  // The shown lanes of ranks()[position], the main thread first.
  std::span<const LaneId> lanes_at(std::size_t position) const;

  // For a warning about a lane.
  Place place(LaneId id) const;

 private:
  std::mutex mutex_;
  AppendOnly<Lane> lanes_;
  std::vector<LaneId> order_;
  std::size_t shown_count_ = 0;
  std::vector<Rank> ranks_;
  std::vector<std::size_t> rank_starts_;  // in order_, and one more for the end
};

}  // namespace ranksight
