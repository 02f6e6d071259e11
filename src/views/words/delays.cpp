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
  if (work.is_spread && !work.sampled) return "work";
  if (work.function) return quoted_name(*work.function);
  return work.before ? "work before " + call_text(*work.before) : "work outside recorded calls";
}

// What differs between the kinds of delay.
struct DelayPhrases {
  std::string headline;
  std::string_view waiters = "The others";

  std::string condition = "Without it";
  bool names_the_way = false;
};

std::string waiting_sentence(const Delay& delay, const Wording& wording, const DelayPhrases& phrases,
                             const Judged& judged) {
  if (delay.weak) {
    return "This trace does not show who waits for whom, so the finding rests on working times alone, which is weaker "
           "evidence.";
  }
  if (wording.lost.value_or(0) < wording.saving.value_or(0) / 4)
    return "The others hardly wait, but the run ends later for it.";
  std::string text =
      fmt::format("{} wait {} for it ({:.0f}% of all time)", phrases.waiters, duration_text(wording.lost.value_or(0)),
                  100 * share(wording.lost.value_or(0), judged.all_time));
  if (delay.waiting_in) text += ", mostly in " + call_text(*delay.waiting_in);
  if (delay.through && phrases.names_the_way) text += fmt::format(", through rank {}", *delay.through);
  return text + ".";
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
  if (work.sampled) return sampled_line(work.function.value_or(""), work.rank, *work.sampled);
  const std::string place = fmt::format("{} on rank {}", work_text(work), work.rank);
  if (work.usual == 0) return fmt::format("{}: {}, and none on the others", place, time_text(work.amount));
  return fmt::format("{}{}: {}, against a median of {} on the others", place,
                     work.spares_some_steps ? " in the steps concerned" : "", time_text(work.amount + work.usual),
                     time_text(work.usual));
}

void word_delay(const Delay& delay, const DelayPhrases& phrases, const Judged& judged, Wording& wording) {
  constexpr auto patterns = std::to_array<std::string_view>({"", "always", "phase", "few_steps", "wanders"});
  const Focus& focus = wording.focus;
  wording.pattern = patterns.at(static_cast<std::size_t>(delay.pattern));
  wording.weak = delay.weak;
  wording.sentences = {phrases.headline, waiting_sentence(delay, wording, phrases, judged),
                       prediction(phrases.condition, wording.saving, judged)};
  if (delay.strikes) wording.sentences.push_back(strikes_sentence(*delay.strikes, delay.pattern, focus.ranks.size()));
  std::ranges::transform(delay.extra, std::back_inserter(wording.evidence), evidence_line);
  if (delay.share_of_critical_path) {
    wording.evidence.push_back(fmt::format("{:.0f}% of the critical path is on rank {}",
                                           100 * *delay.share_of_critical_path, focus.ranks.front()));
  }
  if (focus.function && !focus.place.empty() && !delay.extra.front().sampled)
    wording.evidence.push_back(fmt::format("{} is at {}", quoted_name(*focus.function), focus.place));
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
  const std::string place = wording.focus.place.empty() ? "" : " (" + wording.focus.place + ")";
  if (constexpr double most_times = 20; work.sampled && most_times * work.sampled->usual > work.sampled->own) {
    phrases.headline += fmt::format("it spends {:.1f}x as long in {}{} as the other ranks.",
                                    work.sampled->own / work.sampled->usual, work_text(work), place);
  } else if (work.sampled) {
    phrases.headline += fmt::format("it spends about {} in {}{}, and the other ranks next to none.",
                                    time_text(work.sampled->own), work_text(work), place);
  } else if (work.usual == 0) {
    phrases.headline +=
        fmt::format("it spends {} in {}, which the other ranks do not.", time_text(work.amount), work_text(work));
  } else {
    const double times = 1 + work.amount / work.usual;
    const std::string spread =
        work.function ? ", most of all in " + quoted_name(*work.function) : ", spread over many functions";
    phrases.headline += fmt::format("its {} takes {:.{}f}x that of the other ranks{}.", work_text(work), times,
                                    times < 1.25 ? 2 : 1, work.is_spread ? spread : "");
  }
  word_delay(facts.delay, phrases, judged, wording);
  wording.accuses = true;
  wording.advice =
      "If this rank has more to do than the others, cut that work down or share it out. If not, check its host and "
      "core for other jobs, a lower clock speed or distant memory.";
  const auto ranks = static_cast<Time>(judged.chosen.size());
  if (constexpr Time few = 4; ranks <= few && facts.saved_with.size() == 1 && wording.saving > 0) {
    const Time shared = wording.saving.value_or(0) * (ranks - 1) / ranks;
    wording.evidence.push_back(
        fmt::format("sharing its extra work among all ranks instead would save {}", duration_text(shared)));
  }
}

void put_in_words(const WanderingDelay& facts, const Judged& judged, Wording& wording) {
  const ExtraWork& work = facts.delay.extra.front();
  const std::string headline = fmt::format("A delay wanders: now one rank and now another takes longer{}.",
                                           work.function ? ", above all in " + work_text(work) : "");
  word_delay(facts.delay, {.headline = headline, .waiters = "The ranks", .condition = "Without the delays"}, judged,
             wording);
  wording.evidence.insert(
      wording.evidence.begin(),
      fmt::format("{} of {} on average, one every {} over all ranks", counted(facts.delays, "delay"),
                  time_text(facts.time / static_cast<double>(facts.delays)),
                  time_text(static_cast<double>(judged.length) / static_cast<double>(facts.delays))));
  wording.advice =
      "Bind each rank to a core and leave one core of each host free, since such delays mostly come from other "
      "processes. If the program causes them, as by collecting garbage, have all ranks do so in the same step.";
}

void put_in_words(const SerialPhase& facts, const Judged& judged, Wording& wording) {
  const ExtraWork& work = facts.delay.extra.front();
  const std::string headline = fmt::format(
      "A serial phase: rank {} spends {} {}on {}, a job of its own.", work.rank, time_text(work.amount),
      work.usual > 0 ? "more than the others " : "",
      work.sampled ? "work that is mostly in " + call_text({*work.function, wording.focus.place}) : work_text(work));
  word_delay(facts.delay, {.headline = headline, .condition = "With that work shared"}, judged, wording);
  wording.advice =
      "Share that work among the ranks, do it less often, or let the others go on meanwhile by making the calls that "
      "they wait in non-blocking.";
}

void put_in_words(const StartUp& facts, const Judged& judged, Wording& wording) {
  const std::string headline = fmt::format("Start-up is uneven: {} on {} takes longer before the steps get going.",
                                           work_text(facts.delay.extra.front()), ranks_text(wording.focus.ranks));
  word_delay(facts.delay, {headline}, judged, wording);
  wording.advice =
      "It is paid once, so judge a longer run. If it still matters, have all ranks read and set up their own parts.";
}

}  // namespace ranksight
