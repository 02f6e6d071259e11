#include "export/calls.hpp"

#include <map>

#include "store/replay.hpp"

#include "model/unrecorded.hpp"

namespace ranksight {
namespace {

class CallWalker final : public Sink {
 public:
  CallWalker(const CallTree& tree, Time shift, CallListener& listener)
      : tree_(tree), shift_(shift), listener_(listener) {}

  void add(const Batch& batch) override {
    for (const Overlap& one : batch.overlaps)
      true_ends_.emplace(std::pair(one.context, one.cut + shift_), one.end + shift_);
    due_.insert(due_.end(), batch.transfers.begin(), batch.transfers.end());
    for (const Step& step : batch.steps) {
      send_transfers(steps_++);
      take({step.time + shift_, step.context, step.kind});
    }
    send_transfers(steps_);
  }

  void end_lane() override {
    send_transfers(std::numeric_limits<std::uint64_t>::max());
    while (current_ != ContextId::idle) pop();
    send_ends(std::numeric_limits<Time>::max());
  }

 private:
  void take(const Step& step) {
    if (!open_.empty()) open_.back().exclusive += step.time - now_;
    if (step.time > now_) send_ends(step.time);
    now_ = step.time;
    std::vector<ContextId> entered;
    ContextId shared = step.context;
    while (shared != current_) {
      if (shared > current_) {
        entered.push_back(std::exchange(shared, tree_[shared].parent));
      } else {
        pop();
      }
    }
    for (; !entered.empty(); entered.pop_back()) push(entered.back(), step.kind == StepKind::resume);
  }

  void push(ContextId context, bool resumes) {
    const FunctionId function = tree_[current_ = context].function;
    const auto same = std::ranges::find(ended_.rbegin(), ended_.rend(), function, &WholeCall::function);
    if (resumes && same != ended_.rend()) {
      open_.push_back(*same);
      ended_.erase(std::prev(same.base()));
      return;
    }
    send_ends(now_);
    open_.push_back({function, tree_[context].depth, now_});
    listener_.begin(function, now_);
  }

  void pop() {
    WholeCall call = open_.back();
    open_.pop_back();
    const auto cut = true_ends_.find({std::exchange(current_, tree_[current_].parent), now_});
    call.end = cut == true_ends_.end() ? now_ : cut->second;
    if (cut == true_ends_.end()) {
      ended_.push_back(call);
    } else {
      true_ends_.erase(cut);
      unseen_.emplace(call.end, call);
    }
  }

  void send_ends(Time time) {
    if (!ended_.empty()) listener_.end(ended_);
    ended_.clear();
    for (; !unseen_.empty() && unseen_.begin()->first <= time; unseen_.erase(unseen_.begin()))
      listener_.end({&unseen_.begin()->second, 1});
  }

  void send_transfers(std::uint64_t steps) {
    for (; !due_.empty() && due_.front().step <= steps; due_.pop_front()) {
      Transfer& transfer = due_.front();
      transfer.began += shift_;
      send_ends(transfer.time += shift_);
      listener_.transfer(transfer);
    }
  }

  const CallTree& tree_;
  Time shift_;
  CallListener& listener_;
  Time now_ = -time_limit;
  std::uint64_t steps_ = 0;
  ContextId current_ = ContextId::idle;
  std::vector<WholeCall> open_;
  std::vector<WholeCall> ended_;           // at this instant, so they may yet be resumed
  std::multimap<Time, WholeCall> unseen_;  // cut by an overlap, by their true ends
  std::multimap<std::pair<ContextId, Time>, Time> true_ends_;
  std::deque<Transfer> due_;
};

}  // namespace

bool Cut::lacks_ranks() const {
  const Trace& trace = index.trace();
  const auto is_left_out = [&](LaneId lane) { return !std::ranges::binary_search(lanes, lane); };
  return has_missing_ranks(trace) || std::ranges::any_of(trace.lanes.shown(), is_left_out);
}

Time Cut::start_of(LaneId lane) const {
  const Extent& extent = index.outline().lanes[lane].extent;
  const RankClock clock = clocks.of(lane);
  return extent.empty() ? clock.local(0) : std::clamp(clock.local(window).begin, extent.first, extent.last);
}

Time Cut::shift_of(LaneId lane) const {
  const Time start = start_of(lane);
  return clocks.of(lane).place(start) - start;
}

void walk_calls(const Cut& cut, LaneId lane, CallListener& listener) {
  CallWalker walker(cut.index.trace().contexts, cut.shift_of(lane), listener);
  replay_lane(cut.index.lane(lane), cut.clocks.of(lane).local(cut.window), {.timeline = true, .transfers = true},
              walker);
}

}  // namespace ranksight
