#include <fmt/format.h>
#include <algorithm>
#include <array>
#include "base/units.hpp"
#include "model/selection.hpp"
#include "views/words/findings.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

std::string time_text(double nanoseconds) { return duration_text(static_cast<Int128>(nanoseconds)); }

std::string work_text(const ExtraWork& work) {
  return work.function ? quoted_name(*work.function) : "work outside recorded calls";
}

std::string ranks_text(const std::vector<Rank>& ranks) {
  constexpr std::size_t longest_list = 40;
  if (ranks.size() == 2) return fmt::format("ranks {} and {}", ranks[0], ranks[1]);
  return rank_list_text(ranks).size() > longest_list ? counted(ranks.size(), "rank") : some_ranks(ranks);
}

// What differs between the kinds of delay.
struct DelayPhrases {
  std::string headline;
  std::string_view waiters = "The others";
  std::string_view awaited = "it";
  std::string condition = "Without it";
  bool names_the_way = false;
};

std::string waiting_sentence(const Delay& delay, Time saving, const DelayPhrases& phrases, const Judged& judged) {
  if (delay.weak) {
    return "This is the weaker evidence: it comes from uneven working time, as the waits cannot be followed in this "
           "trace.";
  }
  if (delay.waiting < saving / 4) return "The others hardly wait, but the run ends later for it.";
  std::string text =
      fmt::format("{} wait {} for {} ({:.0f}% of all time)", phrases.waiters, duration_text(delay.waiting),
                  phrases.awaited, 100 * share(delay.waiting, judged.all_time()));
  if (delay.waiting_in) text += ", mostly in " + quoted_name(*delay.waiting_in);
  if (delay.through && phrases.names_the_way) text += fmt::format(", through rank {}", *delay.through);
  return text + ".";
}

std::string prediction(Time saving, const std::string& condition, const Judged& judged) {
  const Time shorter = std::max<Time>(judged.length - saving, 0);
  if (duration_text(shorter) == duration_text(judged.length)) return "Mending this alone would hardly shorten the run.";
  const std::string_view whole = judged.has_holes() ? "the recorded part" : "the run";
  return fmt::format("{}, {} would take about {} instead of {}.", condition, judged.is_cut ? "this part" : whole,
                     duration_text(shorter), duration_text(judged.length));
}

std::string strikes_sentence(const Strikes& steps, Pattern pattern, std::size_t ranks) {
  const std::string all =
      count_text(steps.all) + (steps.phase ? " in the phase marked by " + quoted_name(*steps.phase) : "");
  if (pattern == Pattern::always) return fmt::format("It is the same rank all through the {} steps.", all);
  if (pattern == Pattern::phase)
    return fmt::format("It does so in steps {} to {} of {}.", steps.first, steps.last, all);
  if (pattern == Pattern::wanders)
    return fmt::format("It strikes {}, in {} of {}.", counted(ranks, "rank"), counted(steps.count, "step"), all);
  if (steps.count == 1) return fmt::format("It strikes once, in step {} of {}.", steps.first, all);
  return fmt::format("It strikes in only {} of {}, first in step {}.", counted(steps.count, "step"), all, steps.first);
}

std::string evidence_line(const ExtraWork& work) {
  const std::string place = fmt::format("{} on rank {}", work_text(work), work.rank);
  if (work.usual == 0) return fmt::format("{}: {}, and none on the others", place, time_text(work.amount));
  return fmt::format("{}{}: {}, against a median of {} on the others", place,
                     work.spares_some_steps ? " in the steps concerned" : "", time_text(work.amount + work.usual),
                     time_text(work.usual));
}

void word_delay(const Delay& delay, const DelayPhrases& phrases, const Judged& judged, Wording& wording) {
  constexpr auto patterns = std::to_array<std::string_view>({"", "always", "phase", "few_steps", "wanders"});
  const Focus& focus = wording.focus;
  const Time saving = wording.saving.value_or(0);
  wording.pattern = patterns.at(static_cast<std::size_t>(delay.pattern));
  wording.weak = delay.weak;
  wording.sentences = {phrases.headline, waiting_sentence(delay, saving, phrases, judged),
                       prediction(saving, phrases.condition, judged)};
  if (delay.strikes) wording.sentences.push_back(strikes_sentence(*delay.strikes, delay.pattern, focus.ranks.size()));
  std::ranges::transform(delay.extra, std::back_inserter(wording.evidence), evidence_line);
  if (delay.share_of_critical_path) {
    wording.evidence.push_back(fmt::format("{:.0f}% of the critical path is on rank {}",
                                           100 * *delay.share_of_critical_path, focus.ranks.front()));
  }
  if (delay.is_on_one_host_of_several) wording.evidence.push_back("on host " + focus.hosts.front());
  wording.command = "frame";
  if (focus.around) wording.shown_ranks = focus.around->text();
}

}  // namespace

void put_in_words(const SlowRank& facts, const Judged& judged, Wording& wording) {
  const ExtraWork& work = facts.delay.extra.front();
  DelayPhrases phrases{.headline = fmt::format("Rank {} holds the job back: ", work.rank),
                       .condition = fmt::format("With {} as fast as the rest", ranks_text(facts.saved_with)),
                       .names_the_way = true};
  if (work.usual == 0) {
    phrases.headline +=
        fmt::format("it spends {} in {}, which the other ranks do not.", time_text(work.amount), work_text(work));
  } else {
    const double times = 1 + work.amount / work.usual;
    phrases.headline +=
        fmt::format("its {} takes {:.{}f}x that of the other ranks.", work_text(work), times, times < 1.25 ? 2 : 1);
  }
  word_delay(facts.delay, phrases, judged, wording);
  wording.accuses = true;
}

void put_in_words(const Imbalance& facts, const Judged& judged, Wording& wording) {
  const std::string headline = fmt::format("The work is uneven: {} have more of it than the rest, above all in {}.",
                                           ranks_text(wording.focus.ranks), work_text(facts.delay.extra.front()));
  word_delay(facts.delay, {.headline = headline, .awaited = "them"}, judged, wording);
}

void put_in_words(const WanderingDelay& facts, const Judged& judged, Wording& wording) {
  const std::string headline =
      fmt::format("A delay wanders: now one rank and now another takes longer, above all in {}.",
                  work_text(facts.delay.extra.front()));
  word_delay(facts.delay, {.headline = headline, .waiters = "The ranks"}, judged, wording);
}

void put_in_words(const SerialPhase& facts, const Judged& judged, Wording& wording) {
  const ExtraWork& work = facts.delay.extra.front();
  const std::string headline =
      fmt::format("A serial phase: rank {} spends {} {}in {}, a job of its own.", work.rank, time_text(work.amount),
                  work.usual > 0 ? "more than the others " : "", work_text(work));
  word_delay(facts.delay, {headline}, judged, wording);
}

void put_in_words(const StartUp& facts, const Judged& judged, Wording& wording) {
  const std::string headline = fmt::format("Start-up is uneven: {} on {} takes longer before the steps get going.",
                                           work_text(facts.delay.extra.front()), ranks_text(wording.focus.ranks));
  word_delay(facts.delay, {headline}, judged, wording);
}

}  // namespace ranksight
