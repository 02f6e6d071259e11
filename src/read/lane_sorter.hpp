#pragma once

#include <mutex>
#include <span>

#include "base/spill_sorter.hpp"
#include "read/annotation_log.hpp"
#include "read/reading.hpp"

namespace ranksight {

// A call with both its times, which are valid and in order.
struct State {
  Time begin;
  Time end;
  FunctionId function;
  std::uint32_t level = 0;  // of states with equal times, the lower level is outside; then the one added first
};

struct LaneState {
  LaneId lane;
  State state;
};

struct LaneAnnotation {
  LaneId lane;
  Annotation annotation;
};

struct LaneMove {
  LaneId from;
  LaneId to;  // may be the same
  Time shift;
};

// For inputs whose lanes are mixed or out of order: takes states and transfers as they come, then sorts and nests each
// lane and writes it. What does not fit in memory waits in the cache folder.
class LaneSorter {
 public:
  explicit LaneSorter(Reading& reading);

  // From any thread. The events of one lane must be added in an order that the input alone decides.
  void add(std::span<const LaneState> states, std::span<const Transfer> transfers = {});

  // The same; the texts are copied. Worth making only if the reading needs annotations.
  void annotate(std::span<const LaneAnnotation> annotations);

  // Once all is added: for what an input tells only after its events.
  void move(std::span<const LaneMove> moves);

  // Once all is added, where each process of a team has read a stretch of one input, in their order, and all have the
  // same ids: brings each lane's events to one of them.
  void gather_lanes();

  // Seals the lane table and writes every lane that this process has read.
  void write_lanes();

 private:
  struct OutermostFirst {
    bool operator()(const State& one, const State& other) const {
      if (one.begin != other.begin) return one.begin < other.begin;
      return one.end != other.end ? one.end > other.end : one.level < other.level;
    }
  };

  struct EarliestFirst {
    bool operator()(const Transfer& one, const Transfer& other) const {
      return one.time != other.time ? one.time < other.time : one.completes() && !other.completes();
    }
  };

  using States = SpillSorter<State, OutermostFirst>;
  using Transfers = SpillSorter<Transfer, EarliestFirst>;
  class Nester;

  template <class TakeState, class TakeTransfer, class TakeAnnotation>
  void drain(const LaneMove& move, TakeState take_state, TakeTransfer take_transfer, TakeAnnotation take_annotation);
  std::string drained_parcel(const LaneMove& move);
  void add_parcel(LaneId lane, std::string_view bytes);
  std::string given(std::span<const LaneId> lanes);
  void adopt(std::span<const LaneId> lanes, std::ptrdiff_t source, std::string_view bytes);

  Reading& reading_;
  std::mutex mutex_;
  States states_;
  Transfers transfers_;
  AnnotationLog annotations_;
};

}  // namespace ranksight
