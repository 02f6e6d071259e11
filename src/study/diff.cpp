#include "study/diff.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <tuple>

#include "study/noise.hpp"

namespace ranksight {
namespace {

using Sides = std::array<std::span<const RunSummary>, 2>;

BeforeAfter change_between(const Repeated& before, const Repeated& after) {
  return {before.mean(), after.mean(), margin_of_change(before, after)};
}

template <class Figure>
BeforeAfter change_of(const Sides& sides, Figure figure) {
  std::array figures = {Repeated(sides[0].size()), Repeated(sides[1].size())};
  for (const std::size_t side : {0U, 1U}) {
    for (const RunSummary& run : sides.at(side)) figures.at(side).add(figure(run));
  }
  return change_between(figures[0], figures[1]);
}

// The items of all runs that have one key, those of BEFORE first.
template <class Item>
struct Alike {
  const Sides& sides;
  std::span<const std::pair<const Item*, std::size_t>> items;  // each with its side

  const Item& latest() const { return *items.back().first; }

  Presence presence() const {
    if (items.front().second == 1) return Presence::after_only;
    return items.back().second == 0 ? Presence::before_only : Presence::both;
  }

  template <class Figure>
  BeforeAfter change(Figure figure) const {
    std::array figures = {Repeated(sides[0].size()), Repeated(sides[1].size())};
    for (const auto& [item, side] : items) figures.at(side).add(std::invoke(figure, *item));
    return change_between(figures[0], figures[1]);
  }
};

template <class Item, class ItemsOf, class Key, class Visit>
void for_each_alike(const Sides& sides, ItemsOf items_of, Key key, Visit visit) {
  std::vector<std::pair<const Item*, std::size_t>> all;
  for (const std::size_t side : {0U, 1U}) {
    for (const RunSummary& run : sides.at(side)) {
      for (const Item& item : items_of(run.totals)) all.emplace_back(&item, side);
    }
  }
  const auto is_before = [&](const auto& one, const auto& other) {
    return std::invoke(key, *one.first) < std::invoke(key, *other.first);
  };
  std::ranges::stable_sort(all, is_before);
  for (auto first = all.begin(); first != all.end();) {
    const auto end = std::find_if(first, all.end(), [&](const auto& one) { return is_before(*first, one); });
    visit(Alike<Item>{sides, {std::exchange(first, end), end}});
  }
}

template <class Test>
bool holds_for_all(const Sides& sides, Test test) {
  return std::ranges::all_of(sides[0], test) && std::ranges::all_of(sides[1], test);
}

std::vector<FunctionChange> function_changes(const Sides& sides, bool counts_calls) {
  std::vector<FunctionChange> changes;
  for_each_alike<FunctionTotal>(
      sides, std::mem_fn(&RunTotals::functions), &FunctionTotal::name, [&](const Alike<FunctionTotal>& alike) {
        changes.push_back({alike.latest().name, alike.latest().role.category, alike.presence(),
                           counts_calls ? alike.change(&FunctionTotal::calls) : BeforeAfter{},
                           alike.change(&FunctionTotal::exclusive), alike.change(&FunctionTotal::inclusive),
                           alike.change(&FunctionTotal::own),
                           std::ranges::any_of(alike.items, [](const auto& one) { return one.first->is_estimated; })});
      });
  std::ranges::stable_sort(changes, std::greater(), [](const FunctionChange& change) {
    return std::tuple(change.exclusive.size(), change.inclusive.size(), change.calls.size());
  });
  return changes;
}

std::vector<RankChange> rank_changes(const Sides& sides) {
  std::vector<RankChange> changes;
  for_each_alike<RankLoad>(sides, std::mem_fn(&RunTotals::loads), &RankLoad::rank, [&](const Alike<RankLoad>& alike) {
    changes.push_back({alike.latest().rank, alike.presence(), alike.change(&RankLoad::working),
                       alike.change(&RankLoad::cooperating)});
  });
  std::ranges::stable_sort(changes, std::greater(), [](const RankChange& change) {
    return std::tuple(change.presence == Presence::both, change.working.size(), change.communicating.size());
  });
  return changes;
}

std::vector<FlowChange> flow_changes(const Sides& sides) {
  std::vector<FlowChange> changes;
  const auto flows = [](const RunTotals& totals) -> const std::vector<Flow>& { return totals.traffic.flows; };
  const auto ends = [](const Flow& flow) { return std::pair(flow.from, flow.to); };
  for_each_alike<Flow>(sides, flows, ends, [&](const Alike<Flow>& alike) {
    const FlowChange change{alike.latest().from, alike.latest().to, alike.change(&Flow::messages),
                            alike.change(&Flow::bytes)};
    if (change.messages.size() + change.bytes.size() > 0) changes.push_back(change);
  });
  std::ranges::stable_sort(changes, std::greater(), [](const FlowChange& change) {
    return std::pair(change.bytes.size(), change.messages.size());
  });
  return changes;
}

Iterations steps_of(const RunSummary& run) { return run.steps.value_or(Iterations{}); }

std::optional<StepChange> step_change(const Sides& sides) {
  const Iterations first = steps_of(sides[0].front());
  if (!holds_for_all(sides, [&](const RunSummary& run) { return run.steps && run.steps->step == first.step; }) ||
      holds_for_all(sides, [&](const RunSummary& run) { return steps_of(run).count == first.count; }))
    return std::nullopt;
  return StepChange{first.step, change_of(sides, [](const RunSummary& run) { return steps_of(run).count; }),
                    change_of(sides, [](const RunSummary& run) { return steps_of(run).mean_length; }),
                    sides[0].front().is_excerpt()};
}

std::vector<CauseChange> cause_changes(const Sides& sides, bool by_step) {
  std::vector<CauseChange> changes;
  if (!holds_for_all(sides, [](const RunSummary& run) { return run.ledger.judged() > 0; })) return changes;
  for (const Cause cause : all_causes) {
    if (by_step && is_set_aside(cause)) continue;
    changes.push_back({cause, change_of(sides, [&](const RunSummary& run) {
                         return rounded_mean(run.ledger[cause],
                                             Int128{run.workers()} * (by_step ? steps_of(run).count : 1));
                       })});
  }
  std::ranges::stable_sort(changes, std::greater(), [](const CauseChange& one) { return one.time.size(); });
  return changes;
}

double time_with_cause(const SpanPart& part, Cause cause) {
  const double own = part.cause == cause ? part.time - part.waited_for : 0;
  return cause == Cause::imbalance ? own + part.waited_for : own;
}

std::optional<std::string> blamed_for(const CauseChange& change, const Sides& sides, bool by_step) {
  constexpr double least_share = 0.4;
  std::map<std::string, double> shares;
  for (const std::size_t side : {0U, 1U}) {
    for (const RunSummary& run : sides.at(side)) {
      const Int128 whole = change.time.amount() * sides.at(side).size() * (by_step ? steps_of(run).count : 1);
      for (const auto& [key, part] : run.parts)
        shares[key] += (side == 0 ? -1 : 1) * time_with_cause(part, change.cause) / static_cast<double>(whole);
    }
  }
  const auto most = std::ranges::max_element(shares, {}, [](const auto& one) { return one.second; });
  return most != shares.end() && most->second >= least_share ? function_of_part(most->first) : std::nullopt;
}

}  // namespace

const CauseChange* Diff::main_cause() const {
  const BeforeAfter whole = pace().value_or(BeforeAfter{});
  if (whole.amount() == 0 || whole.may_be_noise()) return nullptr;
  const auto found = std::ranges::find_if(causes, [&](const CauseChange& one) {
    return one.time.amount() != 0 && (one.time.amount() > 0) == (whole.amount() > 0);
  });
  return found == causes.end() ? nullptr : &*found;
}

Diff diff_of(std::span<const RunSummary> before, std::span<const RunSummary> after) {
  const Sides sides = {before, after};
  Diff diff;
  if (holds_for_all(sides, [](const RunSummary& run) { return run.totals.span.has_value(); }))
    diff.span = change_of(sides, [](const RunSummary& run) { return run.totals.span.value_or(0); });
  diff.counts_calls = holds_for_all(sides, [](const RunSummary& run) { return !run.totals.sampled; });
  diff.runs = {before.size(), after.size()};
  diff.steps = step_change(sides);
  diff.causes = cause_changes(sides, diff.steps.has_value());
  if (const CauseChange* const cause = diff.main_cause())
    diff.blamed = blamed_for(*cause, sides, diff.steps.has_value());
  diff.rank_count = change_of(sides, [](const RunSummary& run) { return run.ranks(); });
  diff.messages = change_of(sides, [](const RunSummary& run) { return run.totals.traffic.messages; });
  diff.bytes = change_of(sides, [](const RunSummary& run) { return run.totals.traffic.bytes; });
  diff.functions = function_changes(sides, diff.counts_calls);
  diff.ranks = rank_changes(sides);
  diff.flows = flow_changes(sides);
  return diff;
}

}  // namespace ranksight
