#include "verdict/work_table.hpp"

#include <algorithm>
#include <numeric>

namespace ranksight {
namespace {

constexpr std::size_t most_functions = 24;
constexpr double least_share_of_run = 0.004;
constexpr std::size_t most_cells = std::size_t{8} << 20U;
constexpr std::size_t least_even_bins = 12;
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

// The lower one, between two. There are some values.
template <class Number>
Number quantile_of(std::vector<Number> values, double share_below) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share_below * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

// This many bins together hold about even work; 1 if no number does.
std::size_t evening_group(std::vector<float> work) {
  for (std::size_t group = 1; work.size() >= least_even_bins; group *= 2) {
    const double mean = std::accumulate(work.begin(), work.end(), 0.0) / static_cast<double>(work.size());
    if (quantile_of(work, 0.25) >= mean / 2) return group;
    for (std::size_t at = 0; 2 * at + 1 < work.size(); ++at) work[at] = work[2 * at] + work[2 * at + 1];
    work.resize(work.size() / 2);
  }
  return 1;
}

}  // namespace

WorkTable::WorkTable(const Scope& scope, LanesOf lanes_of, const std::vector<LaneUse>& uses, std::optional<Steps> steps)
    : scope_(scope), lanes_of_(std::move(lanes_of)), steps_(std::move(steps)), step_extents_(uses.size()) {
  choose_functions(uses);
  const std::size_t series = std::max<std::size_t>(uses.size(), 1) * (functions_.size() + 1);
  fill_all(steps_ ? std::clamp<std::size_t>(most_cells / series, 1, steps_->count) : 1);
  if (const std::size_t bins = bins_of_even_work(); bins != bins_) fill_all(bins);
}

void WorkTable::fill_all(std::size_t bins) {
  bins_ = bins;
  work_.assign(step_extents_.size(), {});
  scope_.graph.shares.for_each_own([this](std::uint32_t rank) {
    work_[rank].resize((functions_.size() + 1) * bins_);
    if (scope_.is_chosen[rank]) fill(rank);
  });
  scope_.graph.shares.pool(work_);
  scope_.graph.shares.pool(step_extents_);
}

// A call that comes several times in each iteration marks steps of which most hold next to no work, and which need not
// be in phase between ranks. A lasting excess then looks like noise, unless a bin holds many iterations.
std::size_t WorkTable::bins_of_even_work() const {
  constexpr std::size_t most_ranks = 16;
  constexpr std::size_t iterations_in_a_bin = 8;
  if (bins_ < least_even_bins + 2 || scope_.chosen.empty()) return bins_;
  std::vector<std::size_t> groups;
  for (std::size_t at = 0; at < scope_.chosen.size(); at += scope_.chosen.size() / most_ranks + 1) {
    // The first and the last bin hold what comes before and after the steps.
    const std::span<const float> work = of(scope_.chosen[at], total_column());
    groups.push_back(evening_group({work.begin() + 1, work.end() - 1}));
  }
  const std::size_t group = quantile_of(groups, 0.5);
  if (group == 1) return bins_;
  return std::max(bins_ / group / iterations_in_a_bin, std::min(bins_ / group, 2 * least_even_bins));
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
