#include "views/words/story.hpp"
#include <fmt/format.h>
#include "base/units.hpp"
#include "views/words/fabric.hpp"
#include "views/words/findings.hpp"
#include "views/words/gpu_phrases.hpp"
#include "views/words/notes.hpp"

namespace ranksight {
namespace {

template <class Kind, class Any>
Wording in_words(const Kind& facts, const Found<Any>& finding, const Judged& judged) {
  Wording wording{std::string(Kind::kind), finding.focus, finding.lost, finding.saving};
  if (!finding.claim.causes.empty()) wording.cause = finding.claim.causes.front();
  put_in_words(facts, judged, wording);
  return wording;
}

void tell_of_trace(const Verdict& verdict, const std::optional<FabricDiagnosis>& fabric, Story& story) {
  for (const Finding& finding : verdict.findings) {
    Wording& wording = story.findings.emplace_back(
        std::visit([&](const auto& facts) { return in_words(facts, finding, verdict.judged); }, finding.facts));
    if (fabric && wording.accuses && wording.listed == 0)
      wording.sentences.push_back(fabric_sentence(finding.focus.hosts, *fabric));
  }
  if (std::string busy = busy_sentence(verdict); !busy.empty()) story.notes.push_back(std::move(busy));
  add_notes_on_gaps(verdict, story.notes);
  for (const Found<StartUp>& start : verdict.minor_starts) {
    story.notes.push_back(fmt::format("{} That costs about {}, once.",
                                      in_words(start.facts, start, verdict.judged).sentences.front(),
                                      duration_text(start.saving.value_or(0))));
  }

  add_notes_on_evidence(verdict, story.notes);
}

void tell_of_fabric(const FabricDiagnosis& diagnosis, bool is_beside_trace, Story& story) {
  for (const FabricFinding& finding : diagnosis.findings) {
    Wording& wording = story.findings.emplace_back(wording_of(finding));
    if (!is_beside_trace) continue;
    wording.focus.ranks.clear();  // they are the test's, not the trace's
    wording.shown_ranks.clear();
    wording.command = "report";
  }
  std::ranges::move(notes_on(diagnosis), std::back_inserter(story.notes));
}

// The command that shows a finding has to work on this input, and keep the report's filter.
void fit_command(const Report& report, Wording& wording) {
  if (report.has_sums_alone) wording.focus.window.reset();
  if (report.has_sums_alone && wording.command == "frame") wording.command = "profile";
  const Filter& filter = report.filter;
  const auto add = [&](const char* flag, const std::string& value) {
    wording.arguments.insert(wording.arguments.end(), {flag, value});
  };
  if (!wording.focus.window && filter.window.begin != Window{}.begin)
    add("--from", fmt::format("{}ns", filter.window.begin));
  if (!wording.focus.window && filter.window.end != Window{}.end)
    add("--until", fmt::format("{}ns", filter.window.end));
  if (wording.shown_ranks.empty() && !filter.ranks.empty()) add("--ranks", filter.ranks);
  if (!filter.hosts.empty()) add("--hosts", filter.hosts);
}

}  // namespace

Story story_of(const Report& report) {
  Story story;
  tell_of_trace(report.verdict, report.fabric_diagnosis, story);
  if (report.fabric_diagnosis) tell_of_fabric(*report.fabric_diagnosis, !report.is_of_fabric_alone, story);
  for (Wording& wording : story.findings) fit_command(report, wording);
  if (!story.findings.empty()) {
    story.summary = story.findings.front().sentences.front();
  } else if (report.verdict.is_partial()) {
    story.summary = "There is no verdict on the whole run: part of it is missing, and the rest shows no fault.";
  } else if (report.verdict.gaps.has_no_work) {
    story.summary =
        "These dumps show no hang. They cannot tell whether the job is slow: that takes PyTorch's profiler.";
  } else if (!report.is_of_fabric_alone && report.verdict.judged.hides_waits) {
    story.summary = "No rank stands out. Timers alone cannot tell how much of the time is useful.";
  } else if (!report.is_of_fabric_alone && report.verdict.ledger.judged() == 0) {
    story.summary = "There is too little here to judge.";
  } else if (report.is_of_fabric_alone && report.fabric_diagnosis &&
             report.fabric_diagnosis->hosts.size() < least_hosts_to_compare) {
    story.summary = "There are too few hosts here to judge.";
  } else if (report.filter.is_filtered()) {
    story.summary = "Nothing stands out in the part that the filter leaves.";
  } else {
    story.is_all_clear = true;
    story.summary = "Nothing stands out.";
  }
  return story;
}

}  // namespace ranksight
