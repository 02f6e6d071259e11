// The part of a run in which ranks can be compared. What a rank does while it is not recorded is unknown, and is
// neither work nor waiting.
#pragma once

#include <span>
#include <vector>

#include "model/clock.hpp"
#include "model/recorded.hpp"
#include "model/trace.hpp"

namespace ranksight {

// Rising and apart, in the run's time.
using Holes = std::vector<Window>;

// How much of `within` lies in none of them.
Time time_outside(std::span<const Window> holes, const Window& within);

// Takes the holes out of one rank's stretches of time, which come in order and on its own clock.
class HoleCutter {
 public:
  HoleCutter(std::span<const Window> holes, const RankClock& clock) : holes_(holes), clock_(clock) { take_next(); }

  // Calls visit(begin, end) for each piece that is left. A stretch of no length is one, unless it lies in a hole.
  template <class Visit>
  void cut(Window stretch, Visit visit) {
    for (; stretch.end >= hole_.begin; take_next()) {
      if (stretch.begin < hole_.begin) visit(stretch.begin, hole_.begin);
      if (stretch.end < hole_.end) return;
      stretch.begin = std::max(stretch.begin, hole_.end);
    }
    visit(stretch.begin, stretch.end);
  }

 private:
  void take_next() {
    hole_ = holes_.empty() ? Window{Window{}.end, Window{}.end} : clock_.local(holes_.front());
    holes_ = holes_.subspan(holes_.empty() ? 0 : 1);
  }

  std::span<const Window> holes_;
  RankClock clock_;
  Window hole_;
};

// Ranks are named by their position in LaneTable::ranks.
class Coverage {
 public:
  // `run` is the part of the run's time that is asked about. `untraced` is where the tracer was switched off.
  Coverage(const Trace& trace, const Clocks& clocks, std::span<const RankPause> untraced,
           std::span<const std::uint32_t> selected, const Window& run);

  // Where the rank is not judged: where any judged rank is not recorded or, if all paused alike, where it is not.
  std::span<const Window> holes_of(std::uint32_t rank) const { return own_.empty() ? shared_ : own_[rank]; }

  // Rising. These were recorded so briefly that the others are better judged without them.
  const std::vector<std::uint32_t>& left_out() const { return left_out_; }
  bool leaves_out(std::uint32_t rank) const { return std::ranges::binary_search(left_out_, rank); }

  bool has_pauses() const { return has_pauses_; }
  bool ends_early() const { return ends_early_; }

  // Of the holes, the time of which a long recording has kept sums.
  Time summed() const { return summed_; }

 private:
  void share_holes(std::vector<std::uint32_t> ranks, const Window& run);

  std::vector<Holes> own_;
  Holes shared_;
  std::vector<std::uint32_t> left_out_;
  bool has_pauses_ = false;
  bool ends_early_ = false;
  Time summed_ = 0;
};

}  // namespace ranksight
