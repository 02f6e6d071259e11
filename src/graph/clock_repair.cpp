#include "graph/clock_repair.hpp"

#include <fmt/format.h>

#include "base/statistics.hpp"
#include "base/units.hpp"
#include "graph/clock_fit.hpp"

namespace ranksight {
namespace {

constexpr double greatest_drift = 0.05;
constexpr Epoch early{0, 1.0 / 3};
constexpr Epoch late{2.0 / 3, 1};

struct Attempt {
  Corrections corrections;
  std::uint64_t impossible;
};

Time bounded(Int128 time) { return static_cast<Time>(std::clamp<Int128>(time, -time_limit, time_limit)); }

void add_offsets(const OffsetFit& fit, Corrections& corrections) {
  for (std::size_t rank = 0; rank < corrections.size(); ++rank)
    corrections[rank].offset = bounded(Int128{corrections[rank].offset} + fit.offsets[rank]);
}

Attempt settled(const Graph& graph, Corrections corrections) {
  const std::uint64_t impossible = settle(graph, corrections) ? 0 : count_impossible(graph, corrections);
  return {std::move(corrections), impossible};
}

// By rank: the end of the call in the middle of an epoch on its busiest lane, or 0 without calls.
std::vector<Time> middles_of(const Graph& graph, const Epoch& epoch) {
  return graph.shares.map([&](std::uint32_t rank) -> Time {
    const std::span<const SyncCall> calls =
        std::ranges::max(graph.nodes_of(rank), {}, [](const Node& node) { return node.calls.size(); }).calls;
    if (calls.empty()) return 0;
    return calls[static_cast<std::size_t>((epoch.from + epoch.until) / 2 * static_cast<double>(calls.size()))].end;
  });
}

// By how the offsets differ between the run's first and last third. Whether they do so beyond doubt.
bool add_drifts(const Graph& graph, Corrections& corrections) {
  const OffsetFit first = fit_offsets(graph, corrections, early);
  const OffsetFit last = fit_offsets(graph, corrections, late);
  const std::vector<Time> early_times = middles_of(graph, early);
  const std::vector<Time> late_times = middles_of(graph, late);
  bool clear = false;
  for (std::size_t rank = 0; rank < corrections.size(); ++rank) {
    const Time between = late_times[rank] - early_times[rank];
    const Time change = last.offsets[rank] - first.offsets[rank];
    const double drift = corrections[rank].drift + share(change, between);
    if (between <= 0 || std::abs(drift) > greatest_drift) continue;
    corrections[rank].drift = drift;
    const double doubt = first.scatter[rank] + last.scatter[rank];
    clear = clear || (doubt > 0 && std::abs(static_cast<double>(change)) > 8 * doubt + 1000);
  }
  add_offsets(fit_offsets(graph, corrections), corrections);
  return clear;
}

// A recording's ranks on one host have. If they leave a collective apart, they take turns on a core.
bool has_one_clock(std::uint64_t pair, const Trace& trace) {
  const auto host_of = [&](std::uint32_t rank) -> const std::string& {
    return trace.lanes[trace.lanes.lanes_at(rank).front()].host;
  };
  const std::string& host = host_of(static_cast<std::uint32_t>(pair));
  return trace.recorded && !host.empty() && host == host_of(static_cast<std::uint32_t>(pair >> 32U));
}

}  // namespace

ClockRepair repair_clocks(const Graph& graph, const Trace& trace) {
  if (graph.is_empty() || graph.rank_count() < 2) return {};
  graph.progress->enter("comparing clocks");
  Corrections corrections;
  for (const Time middle : middles_of(graph, {})) corrections.push_back({.anchor = middle});
  const std::vector<std::uint64_t> apart = ranks_apart(graph, corrections);
  const std::uint64_t impossible = count_impossible(graph, corrections);
  if (impossible == 0 && std::ranges::all_of(apart, [&](std::uint64_t pair) { return has_one_clock(pair, trace); }))
    return {};

  add_offsets(fit_offsets(graph, corrections), corrections);
  Attempt best = settled(graph, corrections);
  if (const bool drifts = add_drifts(graph, corrections); drifts || best.impossible > 0) {
    add_drifts(graph, corrections);
    Attempt drifting = settled(graph, corrections);
    if (drifts ? drifting.impossible <= best.impossible : 2 * drifting.impossible < best.impossible)
      best = std::move(drifting);
  }
  if (best.impossible > 0 && best.impossible >= impossible) return {{}, impossible, impossible};

  std::vector<Time> offsets;
  offsets.reserve(corrections.size());
  for (const ClockCorrection& correction : best.corrections) offsets.push_back(correction.offset);
  const Time usual = median_of(offsets);
  for (ClockCorrection& correction : best.corrections) correction.offset = bounded(Int128{correction.offset} - usual);
  return {std::move(best.corrections), impossible, best.impossible};
}

std::optional<Warning> ClockRepair::warning(const LaneTable& lanes) const {
  const std::string left = fmt::format("{} before what they wait for has begun",
                                       counted(impossible_after, "call") + (impossible_after == 1 ? " ends" : " end"));
  if (corrections.empty()) {
    if (impossible_after == 0) return std::nullopt;
    return Warning{"clock_conflict", impossible_after,
                   left + ", and no shift of the clocks mends that, so waits may be wrong"};
  }
  const auto [least, most] = std::ranges::minmax_element(corrections, {}, &ClockCorrection::offset);
  const auto rank_at = [&](auto correction) {
    return lanes.ranks()[static_cast<std::size_t>(correction - corrections.begin())];
  };
  std::string text = fmt::format("clock skew of up to {} repaired (rank {} was ahead of rank {})",
                                 duration_text(Int128{most->offset} - least->offset), rank_at(least), rank_at(most));
  const auto [slowest, fastest] = std::ranges::minmax(corrections, {}, &ClockCorrection::drift);
  if (fastest.drift != slowest.drift)
    text += fmt::format(", and drift of up to {:.3g} ppm", 1e6 * (fastest.drift - slowest.drift));
  if (impossible_after > 0) text += "; still, " + left;
  const auto moved =
      std::ranges::count_if(corrections, [](const ClockCorrection& one) { return one.offset != 0 || one.drift != 0; });
  return Warning{"clock_skew", static_cast<std::uint64_t>(moved), text + "; --clock raw turns repair off"};
}

}  // namespace ranksight
