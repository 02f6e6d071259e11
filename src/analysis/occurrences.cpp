#include "analysis/occurrences.hpp"

#include <algorithm>

namespace ranksight {

OccurrenceFinder::OccurrenceFinder(const Trace& trace, std::span<const FunctionId> functions,
                                   std::span<const std::string> path)
    : trace_(trace), nearest_(trace.contexts.size()) {
  std::vector<bool> wanted(trace.functions.size());
  for (const FunctionId function : functions) wanted[raw(function)] = true;
  for (std::uint32_t id = 1; id < nearest_.size(); ++id) {
    const Context& context = trace.contexts[ContextId{id}];
    const bool occurs =
        wanted[raw(context.function)] &&
        (path.empty() ? !context.recursive || trace.timeline != Timeline::sampled
                      : context.depth == path.size() && std::ranges::equal(trace.path(ContextId{id}), path));
    nearest_[id] = occurs ? ContextId{id} : nearest_[raw(context.parent)];
  }
}

class OccurrenceFinder::Walk {
 public:
  Walk(const OccurrenceFinder& finder, const StoredLane& lane, const Window& window,
       const std::function<void(const Occurrence&)>& visit)
      : contexts_(finder.trace_.contexts),
        nearest_(finder.nearest_),
        lane_(lane),
        window_(window),
        visit_(visit),
        sampled_(finder.trace_.timeline == Timeline::sampled) {}

  void run() {
    load_overlaps();
    const BlockRange range = lane_.blocks_of(window_);
    lane_.traverse(
        range, [this](const BlockRange& blocks, std::span<const PathTotal> totals) { return skip(blocks, totals); },
        [this](std::uint64_t block) { read_block(block); });
    const bool lane_ends = range.last > 0 && range.last == lane_.block_count();
    const Time end = lane_ends && (!open_.empty() || sampled_)
                         ? window_.clamp(lane_.steps(range.last - 1, buffer_).back().time)
                         : window_.end;
    if (sampled_) settle_sample(end);
    while (!open_.empty()) close(open_.size() - 1, end);
    flush_closed();
  }

 private:
  struct Open {
    ContextId context;
    Time begin;
  };

  void load_overlaps() {
    std::vector<Overlap> rows;
    for (const RowBlock& block : lane_.row_blocks<Overlap>(window_)) {
      lane_.read(block, rows);
      for (const Overlap& row : rows) {
        if (nearest_[raw(row.context)] == row.context)
          true_ends_.emplace(std::tuple(row.context, row.begin, row.cut), row.end);
      }
    }
  }

  bool skip(const BlockRange& blocks, std::span<const PathTotal> totals) {
    const bool quiet = std::ranges::all_of(totals, [this](const PathTotal& total) {
      return nearest_[raw(total.context)] == current_ && (total.calls == 0 || total.context != current_);
    });
    if (quiet && sampled_) settle_sample(window_.clamp(lane_.block_time(blocks.first)));
    return quiet;
  }

  void read_block(std::uint64_t block) {
    for (const Step& step : lane_.steps(block, buffer_)) {
      if (step.time >= window_.end) return;
      const ContextId nearest = nearest_[raw(step.context)];
      if (nearest == current_) continue;
      if (sampled_) {
        settle_sample(window_.clamp(step.time));
        sample_time_ = window_.clamp(step.time);
      } else if (step.time >= window_.begin) {
        follow_call(step, nearest);
      }
      current_ = nearest;
    }
    if (block % release_blocks == release_blocks - 1) lane_.release({block + 1 - release_blocks, block});
  }

  void follow_call(const Step& step, ContextId nearest) {
    if (!closed_.empty() && closed_.back().end < step.time) flush_closed();
    if (step.kind == StepKind::sample) {
      follow_sample(step.time, nearest);
    } else if (step.kind == StepKind::enter) {
      open_.push_back({nearest, step.time});
    } else if (step.kind == StepKind::resume) {
      const auto same =
          std::ranges::find(closed_.rbegin(), closed_.rend(), contexts_[nearest].function, &Occurrence::function);
      if (same == closed_.rend()) return;
      open_.push_back({nearest, same->begin});
      closed_.erase(std::prev(same.base()));
    } else if (!open_.empty() && open_.back().context == current_) {
      close(open_.size() - 1, step.time);
    }
  }

  // Among calls, a sample may change any number of frames.
  void follow_sample(Time time, ContextId nearest) {
    present_.clear();
    for (ContextId before = current_; before != nearest;) {
      ContextId& deeper = before > nearest ? before : nearest;
      if (&deeper == &nearest) present_.push_back(nearest);
      if (&deeper == &before && !open_.empty() && open_.back().context == before) close(open_.size() - 1, time);
      deeper = nearest_[raw(contexts_[deeper].parent)];
    }
    for (; !present_.empty(); present_.pop_back()) open_.push_back({present_.back(), time});
  }

  // A sample counts only once it is known to last, which it does if `time` is later.
  void settle_sample(Time time) {
    if (time <= sample_time_ || settled_ == current_) return;
    settled_ = current_;
    present_.clear();
    for (ContextId at = current_; at != ContextId::idle; at = nearest_[raw(contexts_[at].parent)])
      present_.push_back(at);
    const auto function_of = [this](ContextId context) { return contexts_[context].function; };
    for (std::size_t at = open_.size(); at-- > 0;) {
      const auto still = std::ranges::find(present_, function_of(open_[at].context), function_of);
      if (still == present_.end()) {
        close(at, sample_time_);
      } else {
        present_.erase(still);
      }
    }
    for (const ContextId context : present_) open_.push_back({context, sample_time_});
    flush_closed();
  }

  void close(std::size_t at, Time time) {
    const Open open = open_[at];
    open_.erase(open_.begin() + static_cast<std::ptrdiff_t>(at));
    Occurrence occurrence{lane_.id(), contexts_[open.context].function, open.begin, time};
    if (const auto cut = true_ends_.find({open.context, open.begin, time}); cut != true_ends_.end()) {
      occurrence.end = window_.clamp(cut->second);
      true_ends_.erase(cut);
      visit_(occurrence);
    } else {
      closed_.push_back(occurrence);
    }
  }

  void flush_closed() {
    for (const Occurrence& occurrence : closed_) visit_(occurrence);
    closed_.clear();
  }

  const CallTree& contexts_;
  const std::vector<ContextId>& nearest_;
  const StoredLane& lane_;
  Window window_;
  const std::function<void(const Occurrence&)>& visit_;
  bool sampled_;
  StepBuffer buffer_{};
  ContextId current_ = ContextId::idle;  // the nearest occurrence of the latest step
  std::vector<Open> open_;
  std::vector<Occurrence> closed_;                                    // at this instant, so they may yet be resumed
  std::multimap<std::tuple<ContextId, Time, Time>, Time> true_ends_;  // of calls cut by an overlap
  ContextId settled_ = ContextId::idle;
  Time sample_time_ = 0;
  std::vector<ContextId> present_;
};

void OccurrenceFinder::walk(const StoredLane& lane, const Window& window,
                            const std::function<void(const Occurrence&)>& visit) const {
  Walk(*this, lane, window, visit).run();
}

}  // namespace ranksight
