#include "views/words/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "base/units.hpp"
#include "views/words/findings.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

struct CauseWords {
  std::string_view label;
  std::string_view doing;
  std::string_view advice;
};

const CauseWords& words_for(Cause cause) {
  static constexpr auto all = std::to_array<CauseWords>({
      {"useful", "", ""},
      {"uneven work", "waiting for ranks that are late", "Judge all ranks together, to see which are late and why."},
      {"taking turns", "waiting for their turn",
       "Look in the timeline for the call that keeps the ranks from working at the same time."},
      {"communication", "communicating, though nobody is late",
       "If the call moves little, check that each rank has a core of its own and that MPI uses the fast network. "
       "Otherwise make it non-blocking, and compute meanwhile."},
      {"files", "reading and writing files", "Read and write less often, and in larger pieces."},
      {"idle threads", "idle within their ranks", "Run more ranks with fewer threads each."},
      {"no core", "ready, but without a core", "Give each rank and thread a core of its own."},
      {"waiting for input", "waiting for input data", "Load data in more processes, ahead of the step that needs it."},
      {"GPU not fed", "idle, with no kernel to run",
       "Look in the timeline at what the host does while the GPU is idle."},
      {"start-up", "", ""},
      {"tracing", "", ""},
      {"unexplained", "not computing, and the trace cannot tell why",
       "Record all ranks of the job with `ranksight record`, which follows who waits for whom."},
  });
  return all.at(raw(cause));
}

}  // namespace

std::string_view label_of(Cause cause) { return words_for(cause).label; }

std::string set_aside_sentence(const Ledger& ledger) {
  std::vector<std::string> parts;
  const auto add = [&](Int128 time, std::string_view what) {
    constexpr double least_share = 0.0005;
    if (share(time, ledger.total()) >= least_share)
      parts.push_back(fmt::format("{} {}", duration_text(ledger.span_of(time)), what));
  };
  add(ledger[Cause::start_up],
      ledger.is_of_gpus ? "before and after the GPUs' steps or kernels" : "of start-up and shut-down");
  add(ledger.flushing, "of the tracer's flushes and the waiting for them");
  const Int128 summed = Int128{ledger.summed} * ledger.workers;
  add(summed, "that the recording has as sums alone");
  add(ledger[Cause::tracing] - ledger.flushing - summed, "in which nothing was traced");
  return parts.empty() ? "" : fmt::format("Set aside: {}.", joined(parts, "; "));
}

std::string workers_text(const Ledger& ledger) {
  return fmt::format("{} for {}", counted(ledger.workers, ledger.is_of_gpus ? "GPU" : "worker"),
                     duration_text(ledger.span_of(ledger.judged())));
}

std::vector<Cause> causes_to_show(const Ledger& ledger) {
  constexpr double least_share = 0.005;
  std::vector<Cause> causes = {Cause::useful};
  std::ranges::copy_if(all_causes, std::back_inserter(causes),
                       [&](Cause cause) { return is_loss(cause) && ledger.share_of(cause) >= least_share; });
  std::ranges::stable_sort(causes.begin() + 1, causes.end(), std::greater(),
                           [&](Cause cause) { return ledger[cause]; });
  return causes;
}

void put_in_words(const LostTime& facts, const Judged& judged, Wording& wording) {
  const CauseWords& words = words_for(wording.cause.value_or(Cause::unexplained));

  wording.sentences = {fmt::format("The {} spend {} {}.", judged.is_of_gpus ? "GPUs" : "workers",
                                   loss_text(wording.lost, judged), words.doing)};
  if (const std::optional<CallCost>& call = facts.call) {
    wording.sentences.push_back(fmt::format("The call that takes most of it is {}.", call_text(call->call)));
    if (call->calls > 0 && !call->polls) {
      wording.evidence = {fmt::format("{} over all ranks, of {} each after the last rank has arrived",
                                      counted(call->calls, "call"),
                                      duration_text(rounded_mean(call->moving, call->calls)))};
    }
  }
  if (wording.saving) wording.sentences.push_back(prediction("Without that", wording.saving, judged));
  wording.advice =
      judged.is_of_gpus ? "Look in the timeline at what the GPUs and their hosts do meanwhile." : words.advice;
  if (facts.call && facts.call->polls && !judged.is_of_gpus) {
    wording.advice =
        "The ranks ask for messages over and over, with next to no work in between. Poll less often, or send "
        "fewer and larger messages.";
  }
  wording.command = facts.call ? "profile" : "frame";
  if (facts.call) wording.arguments = {"--by-site"};
}

}  // namespace ranksight
