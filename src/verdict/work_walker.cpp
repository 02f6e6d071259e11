#include "verdict/work_walker.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include "verdict/evidence/thresholds.hpp"
#include "verdict/periods.hpp"

namespace ranksight {
namespace {

constexpr std::uint8_t no_work = 255;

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

// Holds the pieces of one bin, until it is known how much of them is extra.
class Removal {
 public:
  explicit Removal(Relief& relief) : relief_(relief) {}

  void add(Time begin, double work, double extra_share) {
    pieces_.push_back({begin, work, work * extra_share});
    work_ += work;
    extra_ += work * extra_share;
  }

  bool is_full() const { return pieces_.size() >= std::size_t{1} << 16U; }

  void take(double fraction) {
    const double amount = std::clamp(fraction, -1.0, 1.0) * work_;
    const double of_extra = extra_ > 0 ? std::clamp(amount / extra_, 0.0, 1.0) : 0;
    const double of_rest = work_ > extra_ ? (amount - of_extra * extra_) / (work_ - extra_) : 0;
    for (const auto& [begin, work, extra] : pieces_)
      relief_.remove(begin, std::llround(of_extra * extra + of_rest * (work - extra)));
    pieces_.clear();
    work_ = extra_ = 0;
  }

 private:
  struct Held {
    Time begin;
    double work;
    double extra;
  };

  Relief& relief_;
  std::vector<Held> pieces_;
  double work_ = 0;
  double extra_ = 0;
};

}  // namespace

WorkWalker::WorkWalker(WorkSource source, const std::vector<LaneUse>& uses, std::optional<Steps> steps)
    : source_(std::move(source)), scope_(source_.scope), table_{std::move(steps)} {
  choose_functions(uses);
  choose_stops();
  const std::size_t series = std::max<std::size_t>(uses.size(), 1) * (table_.functions.size() + 1);
  const std::size_t count = table_.steps ? table_.steps->count : 1;
  fill_all((count - 1) / std::max<std::size_t>(threshold::most_cells / series, 1) + 1);
  const Grouping grouping = grouping_for(table_, scope_.chosen);
  table_.has_whole_iterations = table_.steps && table_.stride == 1 && grouping.is_one_iteration;
  if (grouping.bins > 1) fill_all(table_.stride * grouping.bins);
}

void WorkWalker::fill_all(std::size_t stride) {
  table_.stride = stride;
  table_.bins = table_.steps ? (table_.steps->count - 1) / stride + 1 : 1;
  table_.rows = scope_.map_chosen([this](std::uint32_t rank) { return row_of(rank); });
}

void WorkWalker::choose_stops() {
  std::vector<const SiteWaits*> calls;
  for (const SiteWaits& call : source_.calls) calls.push_back(&call);
  std::ranges::stable_sort(calls, std::greater(), &SiteWaits::time_before);
  const std::size_t room = threshold::most_cells / (scope_.graph.rank_count() * (table_.functions.size() + 1));
  for (const SiteWaits* call : std::span(calls).first(std::min({calls.size(), threshold::most_stops, room}))) {
    stop_numbers_[pack(raw(call->function), raw(call->site))] = static_cast<std::uint8_t>(table_.stops.size());
    table_.stops.push_back(call->name);
  }
}

void WorkWalker::choose_functions(const std::vector<LaneUse>& uses) {
  const Trace& trace = scope_.trace;
  std::vector<Time> most(trace.functions.size());
  for (const LaneUse& use : uses) {
    for (const FunctionUse& one : use.functions) most[raw(one.function)] = std::max(most[raw(one.function)], one.work);
  }
  const auto counts = [&](FunctionId id) { return id != FunctionId::idle || trace.gaps_are_work(); };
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
    columns_.push_back(counts(function) ? column : no_work);
  }
}

template <class Visit>
Extent WorkWalker::walk(std::uint32_t rank, Visit visit) const {
  StepCounter counter(scope_, table_.steps ? table_.steps->markers[rank] : std::span<const FunctionId>());
  const std::size_t step_count = table_.steps ? table_.steps->count : 1;
  const bool has_helpers = source_.has_helpers[rank];
  for (const LaneId lane : lanes_of(rank)) {
    const SyncCall* next = nullptr;
    std::size_t stop = table_.stops.size();
    SpellWalk(scope_, source_.waits, lane).run([&](const Spell& spell) {
      const std::size_t number = std::min(counter.step_of(spell.step, spell.step.time == spell.begin), step_count - 1);
      const std::uint8_t column = columns_[raw(spell.step.context)];
      const bool is_work =
          spell.use == Use::work || spell.use == Use::io || (has_helpers && spell.use == Use::threading);
      if (!is_work || column == no_work || spell.begin == spell.end) return;
      if (std::exchange(next, spell.next) != spell.next) stop = stop_of(next);
      visit(Piece{column, table_.stride == 1 ? number : number / table_.stride, stop, spell.begin, spell.end});
    });
  }
  return counter.extent;
}

std::size_t WorkWalker::stop_of(const SyncCall* call) const {
  const auto known = call ? stop_numbers_.find(pack(raw(call->function), raw(call->site))) : stop_numbers_.end();
  return known == stop_numbers_.end() ? table_.stops.size() : known->second;
}

void WorkWalker::take_out(std::span<const double> by_bin, std::uint64_t columns, const StopComparison& stops,
                          Relief& relief) const {
  const std::uint32_t rank = relief.rank();
  const bool takes_all = (columns >> table_.total_column() & 1U) != 0;
  const auto is_taken = [&](std::size_t column) { return takes_all || (columns >> column & 1U) != 0; };
  const auto fraction_in = [&](std::size_t bin) {
    double work = 0;
    for (std::size_t column = takes_all ? table_.total_column() : 0; column <= table_.total_column(); ++column)
      work += is_taken(column) ? static_cast<double>(table_.of(rank, column)[bin]) : 0;
    return work > 0 ? by_bin[bin] / work : 0;
  };
  const std::vector<float> extra_shares = stops.extra_shares(rank);
  Removal removal(relief);
  // A rank that does not count off the steps has an even share of its work in each.
  const bool has_no_steps = table_.steps && table_.steps->markers[rank].empty();
  double mean_fraction = 0;
  for (std::size_t bin = 0; has_no_steps && bin < table_.bins; ++bin)
    mean_fraction += fraction_in(bin) / static_cast<double>(table_.bins);
  std::size_t held_bin = 0;
  const auto take_held = [&] { removal.take(has_no_steps ? mean_fraction : fraction_in(held_bin)); };
  walk(rank, [&](const Piece& piece) {
    if (!is_taken(piece.column) || (!has_no_steps && by_bin[piece.bin] == 0)) return;
    if (piece.bin != held_bin || removal.is_full()) take_held();
    held_bin = piece.bin;
    removal.add(piece.begin, static_cast<double>(piece.end - piece.begin),
                static_cast<double>(extra_shares[table_.cell_of(piece.stop, piece.column)]));
  });
  take_held();
}

Window WorkWalker::window_of_steps(std::uint32_t rank, std::size_t first, std::size_t count) const {
  return scope_.from_owner(rank, [&] {
    Extent extent;
    walk(rank, [&](const Piece& piece) {
      if (table_.first_step(piece.bin + 1) > first && table_.first_step(piece.bin) < first + count)
        extent.cover({piece.begin, piece.end});
    });
    return extent.empty() ? Window{0, 0} : Window{scope_.place(rank, extent.first), scope_.place(rank, extent.last)};
  });
}

std::vector<FunctionId> WorkWalker::functions_apart() const {
  std::vector<FunctionId> apart;
  for (std::size_t column = 0; column < table_.functions.size(); ++column) {
    std::size_t used = 0;
    for (std::size_t bin = 0; bin < table_.bins && used <= 2; ++bin) {
      used += std::ranges::any_of(scope_.chosen, [&](std::uint32_t rank) { return table_.of(rank, column)[bin] > 0; })
                  ? 1
                  : 0;
    }
    if (used <= 2 && 2 * used < table_.bins) apart.push_back(table_.functions[column]);
  }
  std::ranges::sort(apart);
  return apart;
}

WorkTable::Row WorkWalker::row_of(std::uint32_t rank) const {
  std::vector<Time> sums((table_.functions.size() + 1) * table_.bins);
  WorkTable::Row row{std::vector<float>(sums.size())};
  std::vector<Time> by_stop(table_.cell_of(table_.stops.size() + 1, 0));
  row.steps = walk(rank, [&](const Piece& piece) {
    const Time work = piece.end - piece.begin;
    if (piece.column != table_.total_column()) sums[piece.column * table_.bins + piece.bin] += work;
    sums[table_.total_column() * table_.bins + piece.bin] += work;
    by_stop[table_.cell_of(piece.stop, piece.column)] += work;
    row.stops_made |= std::uint64_t{1} << piece.stop;
  });
  for (const Time work : by_stop) row.by_stop.push_back(static_cast<float>(work));
  for (const SyncCall& call : scope_.graph.nodes_of(rank).front().calls) {
    if (call.collective != Collective::none) row.stops_made |= std::uint64_t{1} << stop_of(&call);
  }
  // A rank that does not count off the steps has all its work in the first bin, and gets an even share in each.
  const bool spread_evenly = table_.steps && table_.steps->markers[rank].empty();
  for (std::size_t at = 0; at < sums.size(); ++at) {
    row.work[at] = spread_evenly ? static_cast<float>(sums[at - at % table_.bins]) / static_cast<float>(table_.bins)
                                 : static_cast<float>(sums[at]);
  }
  return row;
}

}  // namespace ranksight
