#include "model/clip.hpp"

namespace ranksight {
namespace {

class ClipSink final : public Sink {
 public:
  ClipSink(Sink& next, const Clocks& clocks, const Window& window) : next_(next), clocks_(clocks), placed_(window) {}

  void begin_lane(LaneId lane) override {
    window_ = clocks_.of(lane).local(placed_);
    before_ = ContextId::idle;
    closed_ = false;
    next_.begin_lane(lane);
  }

  void add(const Batch& batch) override {
    steps_.clear();
    overlaps_.clear();
    transfers_.clear();
    for (const Step& step : batch.steps) clip(step);
    for (Overlap overlap : batch.overlaps) {
      overlap.cut = window_.clamp(overlap.cut);
      overlap.end = window_.clamp(overlap.end);
      if (overlap.cut < overlap.end) overlaps_.push_back(overlap);
    }
    for (const Transfer& transfer : batch.transfers) {
      const bool is_call = transfer.operation == Operation::barrier || transfer.operation == Operation::collective;
      if (!window_.contains(is_call ? transfer.began : transfer.time)) continue;
      transfers_.push_back(transfer);
      transfers_.back().time = window_.clamp(transfer.time);
    }
    next_.add({steps_, overlaps_, transfers_});
  }

  void end_lane() override { next_.end_lane(); }

 private:
  void clip(const Step& step) {
    if (closed_) return;
    if (step.time < window_.begin) {
      before_ = step.context;
      return;
    }
    if (before_ != ContextId::idle) steps_.push_back({window_.begin, before_, StepKind::resume});
    before_ = ContextId::idle;
    closed_ = step.time >= window_.end;
    steps_.push_back(closed_ ? Step{window_.end, ContextId::idle, StepKind::leave} : step);
  }

  Sink& next_;
  const Clocks& clocks_;
  Window placed_;
  Window window_;  // on the lane's clock
  ContextId before_ = ContextId::idle;
  bool closed_ = false;
  std::vector<Step> steps_;
  std::vector<Overlap> overlaps_;
  std::vector<Transfer> transfers_;
};

}  // namespace

Clipped::Clipped(Consumer& next, const Clocks& clocks, const Window& window)
    : next_(next), workers_([&next, &clocks, window] {
        return std::make_unique<Worker>(Worker{std::make_unique<ClipSink>(next.local(), clocks, window)});
      }) {}

}  // namespace ranksight
