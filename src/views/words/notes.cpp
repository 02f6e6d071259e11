#include "views/words/notes.hpp"
#include <fmt/format.h>
#include <cctype>
#include "base/text.hpp"
#include "base/units.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {

void add_notes_on_gaps(const Verdict& verdict, std::vector<std::string>& notes) {
  const Gaps& gaps = verdict.gaps;
  for (const std::string& warning : gaps.missing_ranks) {
    std::string& note = notes.emplace_back(warning + ".");
    note.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(note.front())));
  }
  std::vector<std::string> causes;
  if (gaps.has_pauses)
    causes.emplace_back(gaps.is_own_recording ? "was paused by `MPI_Pcontrol`" : "was switched off for a time");
  if (gaps.ends_early) causes.emplace_back("ends before the job does");
  if (const Judged& judged = verdict.judged; judged.has_holes() && (!gaps.is_in_cycles || gaps.ends_early)) {
    notes.push_back(fmt::format("The recording {}. That leaves {} of {} unjudged, as neither work nor waiting.",
                                joined(causes, " and "), duration_text(judged.elapsed - judged.recorded),
                                duration_text(judged.elapsed)));
  } else if (gaps.ends_early) {
    notes.emplace_back("The recording ends before the job does, so only its beginning is judged.");
  }
  if (const Judged& judged = verdict.judged; judged.summed > 0) {
    notes.push_back(fmt::format(
        "The run outgrew the recording's size, so {} of it is judged, in stretches from its start to its end. Savings "
        "are estimated from those for the whole run. The counts, bytes and times of calls in the tables are exact.",
        duration_text(judged.length)));
  }
  if (!gaps.left_out.empty()) {
    notes.push_back(fmt::format("Too little is recorded of {} to judge {}: the recording {}.",
                                some_ranks(gaps.left_out), gaps.left_out.size() == 1 ? "it" : "them",
                                joined(causes, " or ")));
  }
}

void add_notes_on_evidence(const Verdict& verdict, std::vector<std::string>& notes) {
  if (!verdict.ties) return;
  const Judged& judged = verdict.judged;
  const Ties& ties = *verdict.ties;
  if (judged.is_of_gpus) {
    if (verdict.ledger.workers > 1 && !judged.follows_waits) {
      notes.emplace_back(
          "The trace has no collectives or messages to match, so no waiting between the GPUs is followed.");
    }
  } else if (judged.chosen.size() < 2) {
    notes.emplace_back("There is only one rank, so none can be compared with another.");
  } else if (judged.hides_waits) {
    notes.emplace_back(
        "Timers alone do not tell waiting from work, so ranks are judged by how their routines differ, which is the "
        "weaker evidence. `ranksight record` follows the waits.");
  } else if (ties.lacks_mpi) {
    notes.emplace_back(
        "No rank calls MPI, so no waiting between them is followed. If the program is meant to use MPI, check that it "
        "is built with it: otherwise each rank may be repeating the whole job.");
  } else if (!judged.follows_waits) {
    notes.push_back(fmt::format(
        "{}, so ranks are judged by their time outside communication alone, which is the weaker evidence.",
        ties.is_sampled ? "A sampled trace has no messages" : "The trace has no messages or collectives to match"));
  }
  if (ties.guessed > 0) {
    notes.push_back(fmt::format(
        "The trace does not say when {} arrived, so each was paired with the receiver's waits by their order.",
        counted(ties.guessed, "message")));
  }
  if (ties.unmatched > 0 && judged.summed == 0) {
    notes.push_back(fmt::format("No receive matches {} of {}, so any waiting for those is not followed.",
                                count_text(ties.unmatched), counted(ties.messages, "message")));
  }
  if (ties.meetings_by_name && judged.ranks.size() > 1)
    notes.emplace_back("The trace names no communicators, so collectives were matched by name and order.");
}

}  // namespace ranksight
