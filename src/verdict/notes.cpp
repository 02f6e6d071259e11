#include "verdict/notes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"

namespace ranksight {
namespace {

constexpr double much_cooperation = 1.0 / 3;
constexpr double much_gpu_loss = 0.2;

std::optional<std::string> note_on_cooperation(const Scope& scope, const std::vector<LaneUse>& main_threads) {
  Int128 total = 0;
  std::vector<Int128> by_function(scope.trace.functions.size());
  for (const LaneUse& use : main_threads) {
    total += use.cooperating;
    for (const FunctionUse& one : use.functions) {
      if (is_cooperation(scope.trace.functions[one.function].kind.category))
        by_function[raw(one.function)] += one.inclusive;
    }
  }
  const double part = share(total, Int128{scope.length} * scope.chosen.size());
  if (part < much_cooperation) return std::nullopt;
  const auto most = static_cast<std::uint32_t>(std::ranges::max_element(by_function) - by_function.begin());
  return fmt::format(
      "No culprit was found, but {:.0f}% of all time goes on communicating and waiting, above all in {}.", 100 * part,
      scope.quoted_name_of(FunctionId{most}));
}

std::optional<std::string> note_on_gpus(const std::vector<GpuUse>& gpus) {
  Int128 all = 0;
  Int128 idle = 0;
  Int128 exposed = 0;
  for (const GpuUse& gpu : gpus) {
    all += Int128{gpu.busy} + gpu.idle;
    idle += gpu.idle;
    exposed += gpu.exposed_communication;
  }
  if (share(idle + exposed, all) < much_gpu_loss) return std::nullopt;
  std::string text = fmt::format("Of the GPU time, {:.0f}% is idle", 100 * share(idle, all));
  if (exposed > 0)
    text += fmt::format(" and {:.0f}% is communication that no computing hides", 100 * share(exposed, all));
  return text + ".";
}

}  // namespace

std::vector<std::string> notes_on_losses(const Scope& scope, const std::vector<LaneUse>& main_threads,
                                         const Verdict& verdict) {
  const bool explained =
      std::ranges::any_of(verdict.findings, [](const Finding& one) { return one.saving.has_value(); });
  std::optional<std::string> note;
  // A thread that waits for its GPU loses nothing by that.
  if (!verdict.gpus.empty()) {
    note = note_on_gpus(verdict.gpus);
  } else if (!explained && scope.chosen.size() > 1) {
    note = note_on_cooperation(scope, main_threads);
  }
  if (!note) return {};
  return {*note};
}

std::vector<std::string> notes_on_missing_parts(const Scope& scope) {
  std::vector<std::string> notes;
  for (Warning& warning : scope.trace.diagnostics.warnings()) {
    if (warning.code != "missing_ranks" || warning.text.empty()) continue;
    warning.text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(warning.text.front())));
    notes.push_back(warning.text + ".");
  }
  const Coverage& coverage = scope.coverage;
  std::vector<std::string> causes;
  if (coverage.has_pauses()) causes.emplace_back("was paused by `MPI_Pcontrol`");
  if (coverage.ends_early()) causes.emplace_back("ends before the job does");
  if (scope.has_holes()) {
    const Time elapsed = scope.elapsed.end - scope.elapsed.begin;
    notes.push_back(fmt::format("The recording {}. That leaves {} of {} unjudged, as neither work nor waiting.",
                                joined(causes, " and "), duration_text(elapsed - scope.length),
                                duration_text(elapsed)));
  } else if (coverage.ends_early()) {
    notes.emplace_back("The recording ends before the job does, so only its beginning is judged.");
  }
  std::vector<Rank> left_out;
  for (const std::uint32_t rank : coverage.left_out()) left_out.push_back(scope.rank_at(rank));
  if (!left_out.empty()) {
    notes.push_back(fmt::format("Too little is recorded of {} to judge {}: the recording {}.", some_ranks(left_out),
                                left_out.size() == 1 ? "it" : "them", joined(causes, " or ")));
  }
  return notes;
}

std::vector<std::string> notes_on_evidence(const Scope& scope) {
  const SyncGraph& graph = scope.graph;
  std::vector<std::string> notes;
  if (scope.chosen.size() < 2) {
    notes.emplace_back("There is only one rank, so none can be compared with another.");
  } else if (scope.hides_waits()) {
    notes.emplace_back(
        "Timers alone do not tell waiting from work, so ranks are judged by how their routines differ, which is the "
        "weaker evidence. `ranksight record` follows the waits.");
  } else if (graph.is_empty()) {
    notes.emplace_back(
        fmt::format("{}, so ranks are judged by their time outside communication alone, which is the weaker evidence.",
                    scope.trace.timeline == Timeline::sampled ? "A sampled trace has no messages"
                                                              : "The trace has no messages or collectives to match"));
  }
  if (graph.guessed > 0) {
    notes.push_back(fmt::format(
        "The trace does not say when {} arrived, so each was paired with the receiver's waits by their order.",
        counted(graph.guessed, "message")));
  }
  if (graph.unmatched > 0) {
    notes.push_back(fmt::format("No receive matches {} of {}, so any waiting for those counts as moving data.",
                                count_text(graph.unmatched),
                                counted(graph.matched + graph.guessed + graph.unmatched, "message")));
  }
  if (graph.meetings_by_name && scope.is_chosen.size() > 1) {
    notes.emplace_back("The trace names no communicators, so collectives were matched by name and order.");
  }
  return notes;
}

}  // namespace ranksight
