#include "views/words/scaling.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "views/words/causes.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

bool scales_well(const Scaling& scaling) { return scaling.sizes.back().efficiency >= 0.9; }

std::string law_text(Term term, const std::string& unit) {
  switch (term) {
    case Term::surface_3d:
    case Term::surface_2d:
      return "shrinks only as the surface of a rank's part does";
    case Term::others:
      return "grows towards a fixed time";
    case Term::logarithm:
      return fmt::format("grows by the same amount with each doubling of the {}s (as their logarithm)", unit);
    case Term::root:
      return fmt::format("grows with the square root of the number of {}s", unit);
    case Term::peers:
    case Term::linear:
      return fmt::format("grows in proportion to the number of {}s", unit);
    case Term::linear_logarithm:
      return fmt::format("grows a little faster than the number of {}s", unit);
    case Term::square:
      return fmt::format("grows with the square of the number of {}s", unit);
    case Term::shared:
    case Term::constant:
      break;
  }
  return "does not shrink";
}

std::string behaviour_of(const ScalingLimit& limit, const Scaling& scaling) {
  const double ratio = limit.first == 0 ? 2 : share(limit.last, limit.first);
  if (limit.law) return (limit.is_law_of_all ? "" : "has a part that ") + law_text(*limit.law, scaling.unit);
  if (ratio > 1.15 || scaling.is_weak) return "grows";
  return ratio > 0.85 ? "does not shrink" : "shrinks too slowly";
}

std::string subject_of(const ScalingLimit& limit) {
  const bool waits = (limit.cause == Cause::imbalance && !limit.is_uneven) || limit.cause == Cause::serialisation;
  if (limit.function) return (waits ? "the waiting in " : "") + quoted_name(*limit.function);
  if (limit.cause == Cause::unexplained) return "the time of which nothing is recorded";
  return limit.cause == Cause::useful ? "the computing" : fmt::format("the time in \"{}\"", label_of(limit.cause));
}

std::string refusal_text(const Refusal& refusal, const Scaling& scaling) {
  const std::string size = counted(refusal.size, scaling.unit);
  switch (refusal.reason) {
    case Refusal::Reason::few_sizes:
      return fmt::format("{} sizes fit any law. Run at least {} sizes, and better five.", scaling.sizes.size(),
                         refusal.size);
    case Refusal::Reason::too_far:
      return fmt::format("these runs tell nothing past {}. Add a larger run.", size);
    case Refusal::Reason::poor_fit:
      return fmt::format(
          "no usual law fits these runs. The best is off by {:.0f}% at {}, as after a jump to a second node or into "
          "the cache. Repeat that size, or leave out the sizes below the jump.",
          100 * refusal.error, size);
    case Refusal::Reason::fails_backtest:
      return fmt::format(
          "the smaller runs would have missed the one on {} by {:.0f}%, so something changes at that size. "
          "Add larger runs.",
          size, 100 * refusal.error);
    case Refusal::Reason::too_wide:
      break;
  }
  return fmt::format("the laws that fit these runs are {:.0f}% apart at {}. Add more sizes, or repeat the runs.",
                     100 * refusal.error, size);
}

}  // namespace

std::string limit_sentence(const ScalingLimit& limit, const Scaling& scaling) {
  const ScalingSize& last = scaling.sizes.back();
  return fmt::format("{} {}: {} on {} and {} on {}{}. That costs {:.0f}% of the run there.", subject_of(limit),
                     behaviour_of(limit, scaling), duration_text(limit.first),
                     counted(scaling.sizes.front().size, scaling.unit), duration_text(limit.last),
                     count_text(last.size), limit.is_uneven ? ", while the other ranks wait for it" : "",
                     100 * share(limit.excess, last.span));
}

std::string headline_of(const Scaling& scaling) {
  const std::string largest = counted(scaling.sizes.back().size, scaling.unit);
  if (scales_well(scaling)) return fmt::format("It scales well up to {}.", largest);
  if (scaling.limits.empty()) return "No one part limits the scaling: the loss is spread over many small ones.";
  const ScalingLimit& limit = scaling.limits.front();
  return fmt::format("What limits the scaling is {}, which {}.", subject_of(limit), behaviour_of(limit, scaling));
}

std::string reach_sentence(const Scaling& scaling) {
  const ScalingSize& first = scaling.sizes.front();
  const ScalingSize& last = scaling.sizes.back();
  const std::string from = fmt::format("From {} to {}", count_text(first.size), counted(last.size, scaling.unit));
  if (scaling.is_weak) {
    return fmt::format("{} the run goes from {} to {}, which is {:.0f}% efficient.", from, duration_text(first.span),
                       duration_text(last.span), 100 * last.efficiency);
  }
  return fmt::format("{} it gets {:.1f}x as fast, where {:.3g}x is ideal. That is {:.0f}% efficient.", from,
                     last.speedup, share(last.size, first.size), 100 * last.efficiency);
}

std::string_view advice_for(const ScalingLimit& limit) {
  if (limit.is_uneven && limit.cause != Cause::io)
    return "Share that work evenly among all ranks, or do it less often.";
  switch (limit.cause) {
    case Cause::useful:
      return "Look for work that every rank repeats. If there is none, the ranks of a node may be short of memory "
             "bandwidth: try fewer on each node.";
    case Cause::transfer:
      return "Communicate less often, with fewer ranks, or while computing. A larger problem scales further.";
    case Cause::io:
      return "Read and write less often, and in parallel.";
    case Cause::start_up:
      return "A longer run makes the start count for less.";
    case Cause::starved:
      return "Give each rank and thread a core of its own.";
    default:
      return "`ranksight report` on the largest run tells more.";
  }
}

std::span<const ScalingLimit> main_limits(const Scaling& scaling) {
  return std::span(scaling.limits).first(std::min<std::size_t>(scaling.limits.size(), 4));
}

std::vector<std::string> forecast_sentences(const Scaling& scaling) {
  if (scaling.refusal) return {"There is no prediction: " + refusal_text(*scaling.refusal, scaling)};
  if (!scaling.prediction) return {};
  const auto& [size, span, low, high, efficiency, last_efficient, reach] = *scaling.prediction;
  return {fmt::format("On {} the run would take about {}, likely between {} and {}. That is {:.0f}% efficient.",
                      counted(size, scaling.unit), duration_text(span), duration_text(low), duration_text(high),
                      100 * efficiency),
          last_efficient
              ? fmt::format("Past about {} the efficiency falls below a half.", counted(*last_efficient, scaling.unit))
              : fmt::format("By these laws the efficiency stays above a half up to {}, which is as far as "
                            "the runs can tell.",
                            counted(reach, scaling.unit))};
}

std::string scaling_note(const Scaling& scaling) {
  if (!scaling.common_steps) return "";
  return fmt::format("The traces have different numbers of steps, so all times are those of {}.",
                     counted(*scaling.common_steps, "step"));
}

}  // namespace ranksight
