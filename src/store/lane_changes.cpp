#include "store/lane_changes.hpp"

#include <algorithm>

namespace ranksight {
namespace {

class ChangeReader {
 public:
  // NOLINTNEXTLINE(*-member-init): the buffers are filled before they are read
  ChangeReader(const StoredLane& lane, const RankClock& clock, const Colouring& colouring, const Window& window,
               const std::function<void(std::span<const Change>)>& visit)
      : lane_(lane),
        clock_(clock),
        colouring_(colouring),
        window_(window),
        local_(clock.local(window)),
        visit_(visit),
        now_(window.begin) {}

  void run() {
    const BlockRange range = lane_.blocks_of(local_);
    if (range.last - range.first <= summary_fan) {
      for (std::uint64_t block = range.first; block < range.last; ++block) read_block(block);
      return;
    }
    lane_.traverse(
        range, [this](const BlockRange& blocks, std::span<const PathTotal> totals) { return skip(blocks, totals); },
        [this](std::uint64_t block) { read_block(block); });
  }

 private:
  bool skip(const BlockRange& blocks, std::span<const PathTotal> totals) {
    const std::uint32_t value = colouring_.values[raw(totals.front().context)];
    const auto differs = [&](const PathTotal& total) { return colouring_.values[raw(total.context)] != value; };
    // The last block must be read to learn when it ends, and a mark may hang on a single call.
    if (value != 0 && blocks.last == lane_.block_count()) return false;
    if (std::ranges::any_of(totals, differs)) return false;
    if (colouring_.marks && value != 0 &&
        std::ranges::any_of(totals, [](const PathTotal& total) { return total.calls > 0; }))
      return false;
    changes_[0] = {lane_.block_time(blocks.first), value};
    send(value != current_ ? 1 : 0);
    current_ = value;
    return true;
  }

  // How many begin before `time`. Without a branch on the data.
  static std::size_t count_before(std::span<const Step> steps, Time time) {
    std::size_t count = 0;
    for (std::size_t stride = block_steps; stride > 0; stride /= 2)
      count += count + stride <= steps.size() && steps[count + stride - 1].time < time ? stride : 0;
    return count;
  }

  // Those in the window, and the one before.
  std::span<const Step> in_force(std::span<const Step> steps) const {
    if (steps.back().time >= local_.end) steps = steps.first(count_before(steps, local_.end));
    if (!steps.empty() && steps.front().time < local_.begin)
      steps = steps.subspan(count_before(steps, local_.begin) - 1);
    return steps;
  }

  void read_block(std::uint64_t block) {
    const std::span<const Step> steps = lane_.steps(block, steps_);
    std::size_t count = colouring_.marks ? find_marks(in_force(steps)) : find_changes(in_force(steps));
    if (block + 1 == lane_.block_count() && current_ != 0) changes_[count++] = {steps.back().time, current_ = 0};
    send(count);
  }

  // A bit for each of up to 64 steps: set for the first, and where the context is not that of the step before.
  static std::uint64_t turns_of(std::span<const Step> steps) {
    std::uint64_t turns = 0;
#pragma GCC unroll 4
    for (std::size_t at = steps.size() - 1; at > 0; --at) {
      turns = 2 * turns + (steps[at].context != steps[at - 1].context ? 1 : 0);
    }
    return 2 * turns + 1;
  }

  std::size_t find_changes(std::span<const Step> steps) {
    const std::uint32_t* const values = colouring_.values.data();
    std::uint32_t current = current_;
    std::size_t count = 0;
    for (std::size_t first = 0; first < steps.size(); first += 64) {
      const std::span<const Step> part = steps.subspan(first, std::min<std::size_t>(64, steps.size() - first));
      for (std::uint64_t turns = turns_of(part); turns != 0; turns &= turns - 1) {
        const Step& step = part[static_cast<std::size_t>(std::countr_zero(turns))];
        const std::uint32_t value = values[raw(step.context)];
        changes_[count] = {step.time, value};
        count += value != current ? 1 : 0;
        current = value;
      }
    }
    current_ = current;
    return count;
  }

  // Also gives each marked call that begins, as `call_begins`.
  std::size_t find_marks(std::span<const Step> steps) {
    std::size_t count = 0;
    for (const Step& step : steps) {
      const std::uint32_t value = colouring_.values[raw(step.context)];
      const bool begins = value != 0 && step.kind == StepKind::enter;
      changes_[count] = {step.time, begins ? call_begins : value};
      count += begins || value != current_ ? 1 : 0;
      current_ = value;
    }
    return count;
  }

  void send(std::size_t count) {
    const std::span<Change> changes(changes_.data(), count);
    for (Change& change : changes) {
      const Time placed = clock_.place(change.time);
      change.time = now_ = std::clamp(placed, now_, window_.end);
      if (change.value != call_begins) continue;
      change.value = 1;
      if (window_.contains(placed)) now_ = std::max(now_, placed + 1);
    }
    if (count > 0) visit_(changes);
  }

  static constexpr std::uint32_t call_begins = std::numeric_limits<std::uint32_t>::max();

  const StoredLane& lane_;
  const RankClock& clock_;
  const Colouring& colouring_;
  Window window_;
  Window local_;
  const std::function<void(std::span<const Change>)>& visit_;
  Time now_;
  std::uint32_t current_ = 0;
  StepBuffer steps_;
  std::array<Change, block_steps + 1> changes_;
};

}  // namespace

void read_changes(const StoredLane& lane, const RankClock& clock, const Colouring& colouring, const Window& window,
                  const std::function<void(std::span<const Change>)>& visit) {
  ChangeReader(lane, clock, colouring, window, visit).run();
}

}  // namespace ranksight
