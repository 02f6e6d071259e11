#include "verdict/work_table.hpp"

#include <algorithm>
#include <numeric>

namespace ranksight {
namespace {

constexpr std::size_t most_functions = 24;
constexpr double least_share_of_run = 0.004;
constexpr std::size_t most_cells = std::size_t{8} << 20U;
constexpr std::uint8_t no_work = 255;

// A thread that another thread's collective holds up shows it as one long stretch, which ends just after that call.
class HeldUpTime {
 public:
  explicit HeldUpTime(std::span<const SyncCall> calls) {
    for (const SyncCall& call : calls) {
      if (!call.on_main_thread && call.meeting != no_number) calls_.push_back({call.begin, call.end});
    }
    std::ranges::sort(calls_, {}, &Window::end);
  }

  // Of a stretch; stretches come in order.
  Time within(Time begin, Time end) {
    Time held = 0;
    for (Time counted_to = begin; next_ < calls_.size() && calls_[next_].end <= end; ++next_) {
      held += std::max<Time>(0, calls_[next_].end - std::max(calls_[next_].begin, counted_to));
      counted_to = std::max(counted_to, calls_[next_].end);
    }
    return held;
  }

 private:
  std::vector<Window> calls_;
  std::size_t next_ = 0;
};

// A step begins with a marker that works, or else ends with one that communicates.
class StepCounter {
 public:
  StepCounter(const Scope& scope, std::span<const FunctionId> markers)
      : scope_(scope),
        markers_(markers),
        at_end_(!markers.empty() && is_cooperation(scope.trace.functions[markers.front()].kind.category)) {}

  // From 0. What comes before the first step belongs to it.
  std::size_t step_of(const Step& step, bool is_inside) {
    const bool is_mark =
        step.kind == (at_end_ ? StepKind::leave : StepKind::enter) && is_marker(at_end_ ? before_ : step.context);
    before_ = step.context;
    if (is_mark && is_inside) {
      ++marks_;
      extent.cover(step.time);
    }
    return at_end_ ? marks_ : std::max<std::size_t>(marks_, 1) - 1;
  }

  Extent extent;  // of the marks

 private:
  bool is_marker(ContextId id) const {
    const Context& context = scope_.trace.contexts[id];
    return !context.recursive && std::ranges::binary_search(markers_, context.function);
  }

  const Scope& scope_;
  std::span<const FunctionId> markers_;
  bool at_end_;
  ContextId before_ = ContextId::idle;
  std::size_t marks_ = 0;
};

}  // namespace

WorkTable::WorkTable(const Scope& scope, LanesOf lanes_of, const std::vector<LaneUse>& uses, std::optional<Steps> steps)
    : scope_(scope), lanes_of_(std::move(lanes_of)), steps_(std::move(steps)), step_extents_(uses.size()) {
  choose_functions(uses);
  const std::size_t series = std::max<std::size_t>(uses.size(), 1) * (functions_.size() + 1);
  if (steps_) bins_ = std::clamp<std::size_t>(most_cells / series, 1, steps_->count);
  work_.resize(uses.size());
  scope.graph.shares.for_each_own([this](std::uint32_t rank) {
    work_[rank].resize((functions_.size() + 1) * bins_);
    if (scope_.is_chosen[rank]) fill(rank);
  });
  scope.graph.shares.pool(work_);
  scope.graph.shares.pool(step_extents_);
}

void WorkTable::choose_functions(const std::vector<LaneUse>& uses) {
  const Trace& trace = scope_.trace;
  std::vector<Time> most(trace.functions.size());
  for (const LaneUse& use : uses) {
    for (const FunctionUse& one : use.functions) most[raw(one.function)] = std::max(most[raw(one.function)], one.work);
  }
  const bool on_gpu = std::ranges::any_of(scope_.chosen, [&](std::uint32_t rank) {
    return !std::ranges::count(lanes_of_(rank), scope_.lanes_of(rank).front());
  });
  const auto counts = [&](FunctionId id) {
    return on_gpu ? trace.functions[id].is_kernel : id != FunctionId::idle || scope_.gaps_are_work();
  };
  for (std::uint32_t id = 0; id < most.size(); ++id) {
    if (counts(FunctionId{id}) && share(most[id], scope_.length) >= least_share_of_run)
      functions_.push_back(FunctionId{id});
  }
  std::ranges::stable_sort(functions_, std::greater(), [&](FunctionId function) { return most[raw(function)]; });
  functions_.resize(std::min(functions_.size(), most_functions));
  for (std::uint32_t id = 0; id < trace.contexts.size(); ++id) {
    const FunctionId function = scope_.function_of(ContextId{id});
    const auto column = static_cast<std::uint8_t>(std::ranges::find(functions_, function) - functions_.begin());
    columns_.push_back(scope_.cooperates[id] || !counts(function) ? no_work : column);
  }
}

template <class Visit>
Extent WorkTable::walk(std::uint32_t rank, Visit visit) const {
  StepCounter counter(scope_, steps_ ? steps_->markers[rank] : std::span<const FunctionId>());
  const std::size_t step_count = steps_ ? steps_->count : 1;
  for (const LaneId lane : lanes_of_(rank)) {
    HeldUpTime held(lane == scope_.lanes_of(rank).front() ? scope_.graph.ranks[rank].calls : std::span<SyncCall>());
    scope_.for_each_stretch(lane, [&](const Step& step, Time begin, Time end) {
      const std::size_t number = std::min(counter.step_of(step, step.time == begin), step_count - 1);
      const std::uint8_t column = columns_[raw(step.context)];
      if (column == no_work || begin == end) return;
      visit(column, bins_ == step_count ? number : number * bins_ / step_count, begin, end - held.within(begin, end));
    });
  }
  scope_.graph.arena->note_use(scope_.graph.ranks[rank].calls.size_bytes());
  return counter.extent;
}

void WorkTable::for_each_piece(std::uint32_t rank,
                               const std::function<void(std::size_t, std::size_t, Time, Time)>& visit) const {
  walk(rank, std::cref(visit));
}

Window WorkTable::window_of_steps(std::uint32_t rank, std::size_t first, std::size_t count) const {
  Extent extent;
  if (scope_.graph.shares.is_own(rank)) {
    walk(rank, [&](std::size_t /*column*/, std::size_t bin, Time begin, Time end) {
      if (first_step(bin + 1) > first && first_step(bin) < first + count) extent.cover({begin, end});
    });
  }
  scope_.graph.team().broadcast_from(scope_.graph.shares.owner(rank), extent);
  return extent.empty() ? Window{0, 0} : Window{extent.first, extent.last};
}

std::vector<FunctionId> WorkTable::functions_apart() const {
  std::vector<FunctionId> apart;
  for (std::size_t column = 0; column < functions_.size(); ++column) {
    std::size_t used = 0;
    for (std::size_t bin = 0; bin < bins_ && used <= 2; ++bin)
      used += std::ranges::any_of(scope_.chosen, [&](std::uint32_t rank) { return of(rank, column)[bin] > 0; }) ? 1 : 0;
    if (used <= 2 && 2 * used < bins_) apart.push_back(functions_[column]);
  }
  std::ranges::sort(apart);
  return apart;
}

void WorkTable::fill(std::uint32_t rank) {
  std::vector<Time> sums((functions_.size() + 1) * bins_);
  step_extents_[rank] = walk(rank, [&](std::size_t column, std::size_t bin, Time begin, Time end) {
    if (column != total_column()) sums[column * bins_ + bin] += end - begin;
    sums[total_column() * bins_ + bin] += end - begin;
  });
  // A rank that does not count off the steps has all its work in the first bin, and gets an even share in each.
  const bool spread_evenly = steps_ && steps_->markers[rank].empty();
  for (std::size_t at = 0; at < sums.size(); ++at) {
    work_[rank][at] = spread_evenly ? static_cast<float>(sums[at - at % bins_]) / static_cast<float>(bins_)
                                    : static_cast<float>(sums[at]);
  }
}

}  // namespace ranksight
