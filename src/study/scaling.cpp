#include "study/scaling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/units.hpp"
#include "study/forecast.hpp"

namespace ranksight {
namespace {

constexpr double least_limit = 0.02;     // of the span at the largest size
constexpr double most_law_error = 0.15;  // past that, the words only tell what was measured

void check_whole(const RunSummary& run) {
  if (!run.totals.span) throw Error(fmt::format("{} has no timeline or no records, so it has no span.", run.name));
  if (run.lacks_ranks)
    throw Error(fmt::format("{} lacks some ranks, so its size is not known. Trace all ranks of each run.", run.name));
}

// What lies outside an excerpt's steps says nothing of the job.
void bring_to_steps(RunSummary& run, std::size_t steps) {
  const std::size_t own = run.steps.value_or(Iterations{}).count;
  std::erase_if(run.parts, [](const auto& one) { return is_set_aside(one.second.cause); });
  double span = 0;
  for (auto& [key, part] : run.parts) {
    part.waited_for *= share(steps, own);
    span += part.time *= share(steps, own);
  }
  run.totals.span = std::max<Time>(1, std::llround(span));
  for (const Cause cause : all_causes) run.ledger[cause] = is_set_aside(cause) ? 0 : run.ledger[cause] * steps / own;
  run.ledger.most_useful = static_cast<Time>(Int128{run.ledger.most_useful} * steps / own);
}

std::optional<std::size_t> bring_to_common_steps(std::vector<RunSummary>& runs) {
  const auto count_of = [](const RunSummary& run) { return run.steps.value_or(Iterations{}).count; };
  const auto [fewest, most] = std::ranges::minmax_element(runs, {}, count_of);
  if (!std::ranges::all_of(runs, &RunSummary::is_excerpt) || count_of(*fewest) == count_of(*most)) return std::nullopt;
  const std::size_t steps = count_of(*fewest);
  for (RunSummary& run : runs) bring_to_steps(run, steps);
  return steps;
}

ScalingSize mean_of(std::span<const RunSummary> runs, std::size_t size) {
  ScalingSize mean{.size = size, .ranks = runs.front().ranks(), .repeats = runs.size(), .shortest = time_limit};
  mean.ledger = {.is_of_gpus = runs.front().ledger.is_of_gpus};
  Int128 spans = 0;
  Int128 most_useful = 0;
  for (const RunSummary& run : runs) {
    const Time span = run.totals.span.value_or(0);
    spans += span;
    mean.shortest = std::min(mean.shortest, span);
    mean.longest = std::max(mean.longest, span);
    mean.ledger.workers = std::max(mean.ledger.workers, run.ledger.workers);
    most_useful += run.ledger.most_useful;
    for (const Cause cause : all_causes) mean.ledger[cause] += run.ledger[cause];
  }
  mean.span = static_cast<Time>(rounded_mean(spans, runs.size()));
  mean.ledger.most_useful = static_cast<Time>(rounded_mean(most_useful, runs.size()));
  for (Int128& part : mean.ledger.parts) part = rounded_mean(part, runs.size());
  return mean;
}

void add_ratios(Scaling& scaling) {
  const ScalingSize& first = scaling.sizes.front();
  for (ScalingSize& one : scaling.sizes) {
    const double growth = share(one.size, first.size);
    one.efficiency = scaling.efficiency_at(static_cast<double>(one.size), static_cast<double>(one.span));
    one.speedup = one.efficiency * growth;
    if (first.ledger[Cause::useful] == 0 || one.ledger[Cause::useful] == 0) continue;
    one.computation_scalability =
        share(first.ledger[Cause::useful], one.ledger[Cause::useful]) * (scaling.is_weak ? growth : 1);
  }
}

SpanParts mean_parts(std::span<const SizedRun> runs) {
  SpanParts mean;
  for (const SizedRun& run : runs) {
    for (const auto& [key, part] : run.parts) {
      SpanPart& sum = mean[key];
      sum = {part.cause, sum.time + part.time / static_cast<double>(runs.size()),
             sum.waited_for + part.waited_for / static_cast<double>(runs.size())};
    }
  }
  return mean;
}

std::vector<ScalingLimit> limits_of(std::span<const SizedRun> runs, const Scaling& scaling) {
  const ScalingSize& largest = scaling.sizes.back();
  const double ideal = scaling.is_weak ? 1 : share(scaling.sizes.front().size, largest.size);
  SpanParts first = mean_parts(runs.first(scaling.sizes.front().repeats));
  std::vector<ScalingLimit> limits;
  for (const auto& [key, last] : mean_parts(runs.last(largest.repeats))) {
    const double excess = last.time - ideal * first[key].time;
    if (excess < least_limit * static_cast<double>(largest.span)) continue;
    const bool is_uneven = 2 * (last.waited_for - ideal * first[key].waited_for) > excess;
    ScalingLimit& limit = limits.emplace_back(ScalingLimit{
        function_of_part(key), is_uneven && last.cause == Cause::useful ? Cause::imbalance : last.cause,
        std::llround(first[key].time), std::llround(last.time), std::llround(excess), std::nullopt, true, is_uneven});
    if (scaling.sizes.size() < 3) continue;
    const Law law(points_of(key, runs));
    if (law.error() > most_law_error) continue;
    limit.is_law_of_all = law.has_one_term();
    limit.law = law.main_term(static_cast<double>(largest.size), scaling.is_weak ? Term::constant : Term::shared);
  }
  std::ranges::stable_sort(limits, std::greater(),
                           [](const ScalingLimit& one) { return std::pair(!is_set_aside(one.cause), one.excess); });
  return limits;
}

}  // namespace

double Scaling::efficiency_at(double size, double span) const {
  const ScalingSize& first = sizes.front();
  return static_cast<double>(first.span) / span * (is_weak ? 1 : static_cast<double>(first.size) / size);
}

Scaling scaling_of(std::vector<RunSummary> runs, const ScalingQuestion& question) {
  std::ranges::for_each(runs, check_whole);
  if (!check_same_program(runs)) {
    for (RunSummary& run : runs) run.parts = parts_by_cause(run);
  }
  Scaling scaling{.is_weak = question.is_weak, .common_steps = bring_to_common_steps(runs)};
  const bool by_ranks =
      std::ranges::any_of(runs, [&](const RunSummary& run) { return run.ranks() != runs[0].ranks(); });
  if (!by_ranks) scaling.unit = runs[0].ledger.is_of_gpus ? "GPU" : "worker";
  const auto size_of = [&](const RunSummary& run) { return by_ranks ? run.ranks() : run.workers(); };
  std::ranges::stable_sort(runs, {}, [&](const RunSummary& run) { return std::pair(size_of(run), run.totals.span); });
  if (size_of(runs.front()) == size_of(runs.back())) {
    throw Error(fmt::format("all these runs have {}. Name runs of at least two sizes, or compare them with `diff`.",
                            counted(runs[0].ranks(), "rank")));
  }
  std::vector<SizedRun> sized;
  for (RunSummary& run : runs) {
    if (scaling.sizes.empty() || scaling.sizes.back().size != size_of(run))
      scaling.sizes.push_back(mean_of(std::ranges::equal_range(runs, size_of(run), {}, size_of), size_of(run)));
    sized.push_back({size_of(run), static_cast<double>(run.totals.span.value_or(0)), std::move(run.parts)});
  }
  add_ratios(scaling);
  scaling.limits = limits_of(sized, scaling);
  if (!question.predict) return scaling;
  const std::variant<Prediction, Refusal> outcome = forecast(sized, *question.predict, scaling);
  if (const auto* const prediction = std::get_if<Prediction>(&outcome)) scaling.prediction = *prediction;
  if (const auto* const refusal = std::get_if<Refusal>(&outcome)) scaling.refusal = *refusal;
  return scaling;
}

}  // namespace ranksight
