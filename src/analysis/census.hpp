// What an input holds.
#pragma once

#include <string>
#include <vector>

#include "model/clock.hpp"
#include "model/event_counts.hpp"
#include "model/id_map.hpp"
#include "model/selection.hpp"
#include "model/sink.hpp"
#include "model/trace.hpp"

namespace ranksight {

// Of the selected ranks, except for the origin and the span, which are the whole run's.
struct Census {
  std::vector<Rank> ranks{};
  std::vector<LaneId> lanes{};
  std::vector<std::string> hosts{};  // the known ones, each once
  Time origin = 0;
  Time span = 0;
  EventCounts counts{};
};

Census take_census(const Trace& trace, const Clocks& clocks, const Selection& selection, const EventCounts& counts,
                   bool is_whole);

class EventCounter final : public Sink {
 public:
  static constexpr Needs needs{.timeline = true, .transfers = true, .totals_will_do = true};

  EventCounter(const Trace& trace, const Selection& selection) : trace_(trace), selection_(selection) {}

  void begin_lane(LaneId lane) override { selected_ = selection_.includes(trace_.lanes[lane]); }
  void add(const Batch& batch) override {
    if (selected_) counts_.add(batch);
  }
  void merge(const EventCounter& other) { counts_.merge(other.counts_); }
  void renumber(const IdMap& /*ids*/) {}
  static auto members(auto& self) { return std::tie(self.counts_); }
  const EventCounts& result() const { return counts_; }

 private:
  const Trace& trace_;
  const Selection& selection_;
  bool selected_ = false;
  EventCounts counts_;
};

}  // namespace ranksight
