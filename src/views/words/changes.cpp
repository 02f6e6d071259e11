#include "views/words/changes.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "views/words/causes.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

std::string time_sentence(std::string_view subject, std::string_view other, const BeforeAfter& time) {
  const std::string before = duration_text(time.before);
  const std::string after = duration_text(time.after);
  if (time.amount() == 0) return fmt::format("{} takes just as long as {}: {}.", subject, other, after);
  const double fraction = share(time.size(), time.before);
  const std::string_view direction = time.amount() > 0 ? "longer" : "less time";
  if (before == after || fraction < 0.001)
    return fmt::format("{} takes {} {} than BEFORE's {}.", subject, duration_text(time.size()), direction, before);
  return fmt::format("{} takes {} {}: {} instead of {}.", subject, percent_text(fraction), direction, after, before);
}

std::string noise_sentence(const BeforeAfter& pace, const BeforeAfter& runs) {
  return fmt::format("That is {} the noise of {} before and {} after: the 95% interval is {}.",
                     pace.may_be_noise() ? "within" : "beyond", counted(runs.before, "run"), count_text(runs.after),
                     interval_text(pace));
}

std::string cause_sentence(const Diff& diff, const CauseChange& main) {
  const std::string_view amount = main.time.amount() > 0 ? "more" : "less";
  const std::string what = main.cause == Cause::useful
                               ? fmt::format("{} work", amount)
                               : fmt::format("{} time lost to \"{}\"", amount, label_of(main.cause));
  const std::string_view tie = main.cause == Cause::imbalance ? "around" : "in";
  return fmt::format("The main reason is {}{}: {} on each worker{}.", what,
                     diff.blamed ? fmt::format(", {} {}", tie, quoted_name(*diff.blamed)) : "",
                     signed_text(main.time, duration_text), diff.steps ? " and in each step" : "");
}

}  // namespace

std::string signed_text(const BeforeAfter& change, std::string (*text)(Int128)) {
  if (change.amount() == 0) return "";
  return fmt::format("{}{}", change.amount() > 0 ? '+' : '-', text(change.size()));
}

std::string interval_text(const BeforeAfter& change) {
  if (!change.margin || change.before == 0) return "";
  return fmt::format("{:+.1f}% to {:+.1f}%", 100 * share(change.amount() - *change.margin, change.before),
                     100 * share(change.amount() + *change.margin, change.before));
}

std::string span_sentence(const BeforeAfter& span) { return time_sentence("AFTER", "BEFORE", span); }
std::string step_sentence(const BeforeAfter& length) {
  return time_sentence("A step of AFTER", "one of BEFORE", length);
}

std::vector<std::string> opening_of(const Diff& diff) {
  if (!diff.span) return {"The spans cannot be compared: an input has no timeline or no records."};
  std::vector<std::string> sentences = {diff.steps ? step_sentence(diff.steps->length) : span_sentence(*diff.span)};
  if (const BeforeAfter pace = diff.pace().value_or(BeforeAfter{}); pace.margin)
    sentences.push_back(noise_sentence(pace, diff.runs));
  if (const CauseChange* const main = diff.main_cause()) sentences.push_back(cause_sentence(diff, *main));
  if (diff.steps) {
    sentences.push_back(
        fmt::format("The runs differ in length: BEFORE has {} and AFTER has {}, marked by {}. In all, {}",
                    counted(diff.steps->count.before, "step"), count_text(diff.steps->count.after),
                    quoted_name(diff.steps->step), span_sentence(*diff.span)));
  }
  return sentences;
}

}  // namespace ranksight
