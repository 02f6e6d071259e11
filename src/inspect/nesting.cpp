#include "inspect/nesting.hpp"

namespace ranksight {
namespace {

constexpr std::uint64_t farthest_blocks = 4096;

// A child's id is greater than its parent's.
ContextId common_caller(const CallTree& tree, ContextId one, ContextId other) {
  while (one != other) {
    ContextId& deeper = one > other ? one : other;
    deeper = tree[deeper].parent;
  }
  return one;
}

class Nesting {
 public:
  Nesting(const CallTree& tree, Time pixel) : tree_(tree), pixel_(pixel) {}

  void move_to(ContextId context, Time time) {
    if (context == current_) return;
    const ContextId shared = common_caller(tree_, current_, context);
    for (; current_ != shared; current_ = tree_[current_].parent) close(tree_[current_], time);
    for (ContextId id = current_ = context; id != shared; id = tree_[id].parent) {
      if (tree_[id].depth <= deepest_nesting) levels_.at(tree_[id].depth - 1).begun = time;
    }
  }

  std::vector<NestedCall> take() { return std::move(calls_); }

 private:
  struct Level {
    Time begun = 0;
    std::optional<std::size_t> last_short;
    Time longest = 0;  // of those joined in it
  };

  void close(const Context& context, Time end) {
    if (context.depth > deepest_nesting) return;
    Level& level = levels_.at(context.depth - 1);
    const Time length = end - level.begun;
    if (length < pixel_ && level.last_short && level.begun - calls_[*level.last_short].time.begin < pixel_) {
      NestedCall& joined = calls_[*level.last_short];
      if (length > level.longest) std::tie(joined.function, level.longest) = std::pair(context.function, length);
      joined.time.end = end;
      ++joined.count;
      return;
    }
    level.last_short = length < pixel_ ? std::optional(calls_.size()) : std::nullopt;
    level.longest = length;
    calls_.push_back({context.depth, context.function, {level.begun, end}});
  }

  const CallTree& tree_;
  Time pixel_;
  ContextId current_ = ContextId::idle;
  std::array<Level, deepest_nesting> levels_{};
  std::vector<NestedCall> calls_;
};

}  // namespace

std::vector<NestedCall> nested_calls(const Index& index, const Clocks& clocks, LaneId lane, const Window& window,
                                     Time pixel) {
  const StoredLane stored = index.lane(lane);
  const RankClock clock = clocks.of(lane);
  const BlockRange range = stored.blocks_of(clock.local(window));
  Nesting nesting(index.trace().contexts, pixel);
  StepBuffer buffer;
  ContextId before = ContextId::idle;
  Time last = window.begin;
  for (std::uint64_t block = range.first; block < range.last; ++block) {
    for (const Step& step : stored.steps(block, buffer)) {
      if (last = clock.place(step.time); last >= window.end) break;
      if (last < window.begin) {
        before = step.context;
        continue;
      }
      if (before != ContextId::idle) nesting.move_to(std::exchange(before, ContextId::idle), window.begin);
      nesting.move_to(step.context, last);
    }
  }
  const Time end = range.last < stored.block_count() ? window.end : window.clamp(last);
  if (before != ContextId::idle && end > window.begin) nesting.move_to(before, window.begin);
  nesting.move_to(ContextId::idle, end);
  return nesting.take();
}

std::vector<OpenCall> calls_at(const Index& index, const Clocks& clocks, LaneId lane, Time time) {
  const CallTree& tree = index.trace().contexts;
  const StoredLane stored = index.lane(lane);
  const RankClock clock = clocks.of(lane);
  const Time local = clock.local(time + 1) - 1;
  const std::uint64_t blocks = stored.blocks_before(local + 1);
  if (blocks == 0) return {};
  StepBuffer buffer;
  std::uint64_t loaded = blocks - 1;
  const std::span<const Step> steps = stored.steps(loaded, buffer);
  if (blocks == stored.block_count() && local > steps.back().time) return {};
  const std::uint64_t here =
      loaded * block_steps +
      static_cast<std::uint64_t>(std::ranges::upper_bound(steps, local, {}, &Step::time) - steps.begin() - 1);
  const auto step_at = [&](std::uint64_t number) {
    if (number / block_steps != loaded) stored.steps(loaded = number / block_steps, buffer);
    return buffer.at(number % block_steps);
  };

  const ContextId innermost = step_at(here).context;
  std::vector<OpenCall> calls(tree[innermost].depth);
  const auto settle = [&](ContextId& open, ContextId other, std::optional<Time> OpenCall::* edge, Time when) {
    for (const ContextId shared = common_caller(tree, open, other); open != shared; open = tree[open].parent)
      calls[tree[open].depth - 1].*edge = clock.place(when);
  };
  for (ContextId id = innermost; id != ContextId::idle; id = tree[id].parent) calls[tree[id].depth - 1].context = id;
  constexpr std::uint64_t farthest = farthest_blocks * block_steps;
  ContextId open = innermost;
  for (std::uint64_t at = here; open != ContextId::idle && here - at < farthest; --at) {
    const Time when = step_at(at).time;
    settle(open, at == 0 ? ContextId::idle : step_at(at - 1).context, &OpenCall::begin, when);
  }
  open = innermost;
  for (std::uint64_t at = here + 1; open != ContextId::idle && at - here < farthest; ++at) {
    const Step step = step_at(std::min(at, stored.step_count() - 1));
    settle(open, at == stored.step_count() ? ContextId::idle : step.context, &OpenCall::end, step.time);
  }
  return calls;
}

std::pair<std::optional<Time>, std::optional<Time>> neighbouring_calls(const Index& index, const Clocks& clocks,
                                                                       LaneId lane, Time time) {
  const StoredLane stored = index.lane(lane);
  const RankClock clock = clocks.of(lane);
  const std::uint64_t block = stored.blocks_before(clock.local(time + 1));
  std::vector<Step> steps;
  StepBuffer buffer;
  for (std::uint64_t at = block - std::min<std::uint64_t>(block, 2); at < std::min(block + 1, stored.block_count());
       ++at)
    std::ranges::copy(stored.steps(at, buffer), std::back_inserter(steps));
  std::pair<std::optional<Time>, std::optional<Time>> found;
  for (std::size_t at = 0; at + 1 < steps.size() && !found.second; ++at) {
    const Window stretch{clock.place(steps[at].time), clock.place(steps[at + 1].time)};
    if (stretch.begin == stretch.end || steps[at].context == ContextId::idle || stretch.contains(time)) continue;
    (stretch.begin < time ? found.first : found.second) = stretch.begin;
  }
  return found;
}

std::vector<Transfer> transfers_in(const Index& index, const Clocks& clocks, LaneId lane, const Window& window,
                                   std::size_t most) {
  const StoredLane stored = index.lane(lane);
  const Window local = clocks.of(lane).local(window);
  std::vector<Transfer> found;
  std::vector<Transfer> rows;
  for (const RowBlock& block : stored.row_blocks<Transfer>(local)) {
    stored.read(block, rows);
    for (const Transfer& row : rows) {
      if (found.size() == most) return found;
      if (local.contains(row.time)) found.push_back(row);
    }
  }
  return found;
}

}  // namespace ranksight
