#include "verdict/work_walker.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

constexpr std::uint8_t no_work = 255;

// A thread that another thread's collective holds up shows it as one long stretch, which ends just after that call.
class HeldUpTime {
 public:
  explicit HeldUpTime(std::span<const Node> others) {
    for (const Node& node : others) {
      for (const SyncCall& call : node.calls) {
        if (call.meeting != no_number) calls_.push_back({call.begin, call.end});
      }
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
        at_end_(!markers.empty() && is_cooperation(scope.trace.functions[markers.front()].role.category)) {}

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
  for (std::size_t group = 1; work.size() >= threshold::least_even_bins; group *= 2) {
    const double mean = std::accumulate(work.begin(), work.end(), 0.0) / static_cast<double>(work.size());
    if (quantile_of(work, 0.25) >= mean / 2) return group;
    for (std::size_t at = 0; 2 * at + 1 < work.size(); ++at) work[at] = work[2 * at] + work[2 * at + 1];
    work.resize(work.size() / 2);
  }
  return 1;
}

}  // namespace

WorkWalker::WorkWalker(const Scope& scope, LanesOf lanes_of, const std::vector<LaneUse>& uses,
                       std::optional<Steps> steps)
    : scope_(scope), lanes_of_(std::move(lanes_of)), table_{std::move(steps)} {
  choose_functions(uses);
  const std::size_t series = std::max<std::size_t>(uses.size(), 1) * (table_.functions.size() + 1);
  fill_all(table_.steps ? std::clamp<std::size_t>(threshold::most_cells / series, 1, table_.steps->count) : 1);
  if (const std::size_t bins = bins_of_even_work(); bins != table_.bins) fill_all(bins);
}

void WorkWalker::fill_all(std::size_t bins) {
  table_.bins = bins;
  table_.rows = scope_.map_chosen([this](std::uint32_t rank) { return row_of(rank); });
}

// A call that comes several times in each iteration marks steps of which most hold next to no work, and which need not
// be in phase between ranks. A lasting excess then looks like noise, unless a bin holds many iterations.
std::size_t WorkWalker::bins_of_even_work() const {
  constexpr std::size_t sampled_ranks = 16;
  if (table_.bins < threshold::least_even_bins + 2 || scope_.chosen.empty()) return table_.bins;
  std::vector<std::size_t> groups;
  for (std::size_t at = 0; at < scope_.chosen.size(); at += scope_.chosen.size() / sampled_ranks + 1) {
    // The first and the last bin hold what comes before and after the steps.
    const std::span<const float> work = table_.of(scope_.chosen[at], table_.total_column());
    groups.push_back(evening_group({work.begin() + 1, work.end() - 1}));
  }
  const std::size_t group = quantile_of(groups, 0.5);
  if (group == 1) return table_.bins;
  return std::max(table_.bins / group / threshold::iterations_in_a_bin,
                  std::min(table_.bins / group, 2 * threshold::least_even_bins));
}

void WorkWalker::choose_functions(const std::vector<LaneUse>& uses) {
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
    if (counts(FunctionId{id}) && share(most[id], scope_.length) >= threshold::least_function_share)
      table_.functions.push_back(FunctionId{id});
  }
  std::ranges::stable_sort(table_.functions, std::greater(), [&](FunctionId function) { return most[raw(function)]; });
  table_.functions.resize(std::min(table_.functions.size(), threshold::most_functions));
  for (std::uint32_t id = 0; id < trace.contexts.size(); ++id) {
    const FunctionId function = scope_.function_of(ContextId{id});
    const auto column =
        static_cast<std::uint8_t>(std::ranges::find(table_.functions, function) - table_.functions.begin());
    columns_.push_back(scope_.cooperates[id] || !counts(function) ? no_work : column);
  }
}

template <class Visit>
Extent WorkWalker::walk(std::uint32_t rank, Visit visit) const {
  StepCounter counter(scope_, table_.steps ? table_.steps->markers[rank] : std::span<const FunctionId>());
  const std::size_t step_count = table_.steps ? table_.steps->count : 1;
  for (const LaneId lane : lanes_of_(rank)) {
    const bool is_main = lane == scope_.lanes_of(rank).front();
    HeldUpTime held(is_main ? scope_.graph.nodes_of(rank).subspan(1) : std::span<const Node>());
    scope_.for_each_stretch(lane, [&](const Step& step, Time begin, Time end) {
      const std::size_t number = std::min(counter.step_of(step, step.time == begin), step_count - 1);
      const std::uint8_t column = columns_[raw(step.context)];
      if (column == no_work || begin == end) return;
      visit(column, table_.bins == step_count ? number : number * table_.bins / step_count, begin,
            end - held.within(begin, end));
    });
  }

  return counter.extent;
}

Relief WorkWalker::relief_from(std::span<const Excess> excesses) const {
  const std::uint32_t rank = excesses.front().rank;
  Relief relief(scope_, rank);
  if (!scope_.is_own(rank)) return relief;
  std::vector<double> fractions((table_.total_column() + 1) * table_.bins);
  for (const Excess& excess : excesses) {
    for (std::size_t bin = 0; bin < table_.bins; ++bin) {
      const float work = table_.of(rank, excess.column)[bin];
      if (work > 0) fractions[excess.column * table_.bins + bin] += excess.by_bin[bin] / work;
    }
  }
  walk(rank, [&](std::size_t column, std::size_t bin, Time begin, Time end) {
    const double fraction = std::clamp(fractions[column * table_.bins + bin], -1.0, 1.0);
    if (fraction != 0) relief.remove(begin, std::llround(fraction * static_cast<double>(end - begin)));
  });
  relief.close();
  return relief;
}

Window WorkWalker::window_of_steps(std::uint32_t rank, std::size_t first, std::size_t count) const {
  return scope_.from_owner(rank, [&] {
    Extent extent;
    walk(rank, [&](std::size_t /*column*/, std::size_t bin, Time begin, Time end) {
      if (table_.first_step(bin + 1) > first && table_.first_step(bin) < first + count) extent.cover({begin, end});
    });
    return extent.empty() ? Window{0, 0} : Window{scope_.place(rank, extent.first), scope_.place(rank, extent.last)};
  });
}

std::vector<FunctionId> WorkWalker::functions_apart() const {
  std::vector<FunctionId> apart;
  for (std::size_t column = 0; column < table_.functions.size(); ++column) {
    std::size_t used = 0;
    for (std::size_t bin = 0; bin < table_.bins && used <= 2; ++bin)
      used += std::ranges::any_of(scope_.chosen, [&](std::uint32_t rank) { return table_.of(rank, column)[bin] > 0; })
                  ? 1
                  : 0;
    if (used <= 2 && 2 * used < table_.bins) apart.push_back(table_.functions[column]);
  }
  std::ranges::sort(apart);
  return apart;
}

WorkTable::Row WorkWalker::row_of(std::uint32_t rank) const {
  std::vector<Time> sums((table_.functions.size() + 1) * table_.bins);
  WorkTable::Row row{std::vector<float>(sums.size())};
  row.steps = walk(rank, [&](std::size_t column, std::size_t bin, Time begin, Time end) {
    if (column != table_.total_column()) sums[column * table_.bins + bin] += end - begin;
    sums[table_.total_column() * table_.bins + bin] += end - begin;
  });
  // A rank that does not count off the steps has all its work in the first bin, and gets an even share in each.
  const bool spread_evenly = table_.steps && table_.steps->markers[rank].empty();
  for (std::size_t at = 0; at < sums.size(); ++at) {
    row.work[at] = spread_evenly ? static_cast<float>(sums[at - at % table_.bins]) / static_cast<float>(table_.bins)
                                 : static_cast<float>(sums[at]);
  }
  return row;
}

}  // namespace ranksight
