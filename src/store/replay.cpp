#include "store/replay.hpp"

#include <algorithm>

namespace ranksight {
namespace {

class LaneReplay {
 public:
  LaneReplay(const StoredLane& lane, const Window& window, const Needs& needs, Sink& sink)
      : lane_(lane), window_(window), needs_(needs), sink_(sink) {
    if (needs.transfers) transfer_blocks_ = lane.row_blocks<Transfer>(window);
  }

  void run() {
    sink_.begin_lane(lane_.id());
    if (needs_.timeline) {
      send_overlaps();
      send_steps();
    }
    send_transfers_up_to(std::numeric_limits<std::uint64_t>::max());
    if (needs_.annotations) send_annotations();
    sink_.end_lane();
    if (sent_ > block_steps || next_transfer_block_ > 0) lane_.release();
  }

 private:
  void send_steps() {
    const BlockRange range = lane_.blocks_of(window_);
    if (needs_.totals_will_do) {
      lane_.traverse(
          range,
          [this](const BlockRange& blocks, std::span<const PathTotal> totals) { return send_totals(blocks, totals); },
          [this](std::uint64_t block) { send_block(block); });
    } else {
      for (std::uint64_t block = range.first; block < range.last; ++block) send_block(block);
    }
    if (range.last < lane_.block_count()) close_at(window_.end);
  }

  bool send_totals(const BlockRange& blocks, std::span<const PathTotal> totals) {
    const bool is_last = blocks.last == lane_.block_count();
    const Time begin = lane_.block_time(blocks.first);
    const Time end = is_last ? lane_.steps(blocks.last - 1, buffer_).back().time : lane_.block_time(blocks.last);
    if (begin < window_.begin || end >= window_.end) return false;
    close_at(begin);
    sink_.add({.totals = totals});
    return true;
  }

  void send_block(std::uint64_t block) {
    const std::span<const Step> all = lane_.steps(block, buffer_);
    const auto first = std::ranges::lower_bound(all, window_.begin, {}, &Step::time);
    const auto last = std::ranges::lower_bound(all, window_.end, {}, &Step::time);
    if (first != all.begin()) {
      skipped_ = block * block_steps + static_cast<std::uint64_t>(first - all.begin());
      const bool ends_before_window = first == all.end() && block + 1 == lane_.block_count();
      const Step resumed{window_.begin, std::prev(first)->context, StepKind::resume};
      if (!ends_before_window && resumed.context != ContextId::idle) {
        --skipped_;
        send({&resumed, 1});
      }
    }
    if (first != last) send({first, last});
    if (last != all.end()) close_at(window_.end);
    if (block % release_blocks == release_blocks - 1) lane_.release({block + 1 - release_blocks, block});
  }

  void close_at(Time time) {
    const Step closing{time, ContextId::idle, StepKind::leave};
    if (current_ != ContextId::idle) send({&closing, 1});
  }

  void send(std::span<const Step> steps) {
    sent_ += steps.size();
    send_transfers_up_to(skipped_ + sent_ - 1);
    sink_.add({.steps = steps});
    current_ = steps.back().context;
  }

  // Those with at most `step` steps of the stored lane before them.
  void send_transfers_up_to(std::uint64_t step) {
    while (!pending_.empty() || load_transfers()) {
      const std::span<Transfer> due(pending_.begin(), std::ranges::upper_bound(pending_, step, {}, &Transfer::step));
      if (due.empty()) return;
      pending_ = pending_.subspan(due.size());
      for (Transfer& transfer : due) transfer.step = std::min(std::max(transfer.step, skipped_) - skipped_, sent_);
      sink_.add({.transfers = due});
    }
  }

  bool load_transfers() {
    while (pending_.empty() && next_transfer_block_ < transfer_blocks_.size()) {
      lane_.read(transfer_blocks_[next_transfer_block_++], transfers_);
      std::erase_if(transfers_, [this](const Transfer& transfer) {
        const bool is_call = transfer.operation == Operation::barrier || transfer.operation == Operation::collective;
        return !window_.contains(is_call ? transfer.began : transfer.time);
      });
      for (Transfer& transfer : transfers_) transfer.time = window_.clamp(transfer.time);
      pending_ = transfers_;
    }
    return !pending_.empty();
  }

  void send_overlaps() {
    std::vector<Overlap> overlaps;
    for (const RowBlock& block : lane_.row_blocks<Overlap>(window_)) {
      lane_.read(block, overlaps);
      for (Overlap& overlap : overlaps) {
        overlap.cut = window_.clamp(overlap.cut);
        overlap.end = window_.clamp(overlap.end);
      }
      std::erase_if(overlaps, [](const Overlap& overlap) { return overlap.cut >= overlap.end; });
      sink_.add({.overlaps = overlaps});
    }
  }

  void send_annotations() {
    std::vector<Annotation> annotations;
    std::string texts;
    for (const RowBlock& block : lane_.row_blocks<Annotation>(window_)) {
      lane_.read(block, annotations, texts);
      std::erase_if(annotations,
                    [this](const Annotation& one) { return one.end < window_.begin || one.begin >= window_.end; });
      sink_.add({.annotations = annotations});
    }
  }

  const StoredLane& lane_;
  Window window_;
  Needs needs_;
  Sink& sink_;
  StepBuffer buffer_{};
  ContextId current_ = ContextId::idle;
  std::uint64_t skipped_ = 0;  // the stored number of a step, less its number in the replay
  std::uint64_t sent_ = 0;
  std::vector<RowBlock> transfer_blocks_;
  std::size_t next_transfer_block_ = 0;
  std::vector<Transfer> transfers_;
  std::span<Transfer> pending_;
};

}  // namespace

void replay_lane(const StoredLane& lane, const Window& window, const Needs& needs, Sink& sink) {
  LaneReplay(lane, window, needs, sink).run();
}

}  // namespace ranksight
