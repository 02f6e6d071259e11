#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "views/words/findings.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

bool is_loader(const CallCost& cost) { return cost.call.function.starts_with("enumerate(DataLoader)"); }

std::string files_headline(const IoBound& facts, const Focus& focus) {
  const std::string ranks = focus.ranks.empty() ? "" : ", on " + ranks_text(focus.ranks);
  if (facts.formatting > 0) {
    return fmt::format("The job spends its time turning numbers into text or back, above all in {}{}.",
                       call_text({focus.function.value_or(""), focus.place}), ranks);
  }
  std::string text = is_loader(facts.cost) ? "The job waits for its input" : "The job waits for its files";
  if (!facts.cost.call.function.empty()) text += ", above all in " + call_text(facts.cost.call);
  if (facts.cost.caller) text += ", called by " + quoted_name(*facts.cost.caller);
  return text + ranks + ".";
}

// Says how the files are used, where that is to blame, and what helps.
void tell_pattern(const IoBound& facts, const Judged& judged, Wording& wording) {
  constexpr Int128 small_piece = Int128{64} * 1024;
  const CallCost& cost = facts.cost;
  const auto tell = [&](std::string sentence, std::string_view advice) {
    wording.sentences.push_back(std::move(sentence));
    if (wording.advice.empty()) wording.advice = advice;
  };
  if (facts.formatting > 0) {
    wording.advice = "Use a binary format such as HDF5 or NetCDF, or read and write less often.";
  } else if (is_loader(cost)) {
    wording.advice =
        "Give the `DataLoader` more `num_workers` and cores for them, or make each sample cheaper to load.";
  } else if (contains(cost.call.function, "sync") && facts.writes > 0) {
    const std::string size = size_text(rounded_mean(facts.written, facts.writes));
    tell(2 * facts.syncs > facts.writes
             ? fmt::format("Each write of {} is followed by a sync, which waits for the disk.", size)
             : fmt::format("It syncs after every {} writes of {}, and waits for the disk.",
                           count_text(facts.writes / std::max<std::uint64_t>(facts.syncs, 1)), size),
         "Sync once, when the file is complete, or leave it to the system.");
  } else if (cost.bytes > 0 && cost.bytes < small_piece * cost.messages) {
    tell(fmt::format("The pieces are small: {} in a call.", size_text(rounded_mean(cost.bytes, cost.messages))),
         "Gather the small pieces in memory and pass them in one call, or use the collective form of the call.");
  } else if ((contains(cost.call.function, "open") || contains(cost.call.function, "close")) &&
             facts.openings > 10 * judged.chosen.size()) {
    tell(fmt::format("It opens a file {} times.", count_text(facts.openings)),
         "Keep the file open from step to step, or use fewer and larger files.");
  }
  if (wording.focus.ranks.size() == 1 && judged.chosen.size() > 1) {
    tell(fmt::format("Rank {} does it for all.", wording.focus.ranks.front()),
         "Let each rank read and write its own part, as with MPI-IO or parallel HDF5, or do it less often.");
  }
  if (wording.advice.empty()) {
    wording.advice =
        "Read and write less often, from all ranks at once, or with non-blocking calls while the job computes.";
  }
}

}  // namespace

void put_in_words(const IoBound& facts, const Judged& judged, Wording& wording) {
  const CallCost& cost = facts.cost;
  const Int128 waiting = wording.lost.value_or(0) - facts.io;
  wording.sentences = {files_headline(facts, wording.focus)};
  if (!facts.files.empty() && facts.formatting == 0) {
    wording.sentences.push_back(
        facts.files.size() == 1
            ? fmt::format("The file is {}.", facts.files.front())
            : fmt::format("The files are {} and {} more.", facts.files.front(), count_text(facts.files.size() - 1)));
  }
  tell_pattern(facts, judged, wording);
  wording.sentences.push_back(fmt::format(
      "That costs {}{}.", loss_text(wording.lost, judged),
      10 * waiting > facts.io ? fmt::format(", of which {} is other ranks' waiting", duration_text(waiting)) : ""));
  wording.sentences.push_back(prediction("With the I/O hidden", wording.saving, judged));
  if (cost.moving > 0) wording.evidence = {calls_line(cost)};
  if (cost.bytes > 0) {
    wording.evidence.push_back(fmt::format("{} in all, at {} on each rank", size_text(cost.bytes),
                                           rate_text(static_cast<double>(cost.bytes), cost.moving)));
  }
  if (facts.formatting > 0)
    wording.evidence = {duration_text(facts.formatting) + " there over all ranks, as estimated from samples"};
  wording.command = "profile";
  wording.arguments = {facts.formatting > 0 ? "--tree" : "--by-site"};
}

}  // namespace ranksight
