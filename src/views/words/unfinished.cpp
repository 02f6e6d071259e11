#include <fmt/format.h>
#include <algorithm>
#include "base/units.hpp"
#include "views/words/findings.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_standstills = 12;

std::string standstill_sentence(const Standstill& where) {
  using enum Standstill::State;
  const bool is_one = where.ranks.size() == 1;
  const std::string call = quoted_name(where.call) + (where.place.empty() ? "" : " at " + where.place);
  const std::string routine = where.routine.empty() ? "" : ", in " + quoted_name(where.routine);
  std::string text = some_ranks(where.ranks);
  if (where.state == finished) text += " finished";
  if (where.state == outside) text += fmt::format(" {} outside MPI{}", is_one ? "is" : "are", routine);
  if (where.state == exited) text += " exited without MPI_Finalize";
  if ((where.state == outside || where.state == exited) && !where.call.empty()) text += ", after " + call;
  if (where.state == in_collective || where.state == in_call)
    text += fmt::format(" {} in {}{}", is_one ? "waits" : "wait", call, routine);
  if (!where.awaited.empty()) {
    text += where.state == in_collective ? fmt::format(", which {} never entered", some_ranks(where.awaited))
                                         : ", for " + some_ranks(where.awaited);
  }
  text.front() = 'R';
  return text + ".";
}

}  // namespace

void put_in_words(const Unfinished& facts, const Judged& /*judged*/, Wording& wording) {
  std::vector<Standstill> all = facts.places;
  // Of too many, those that hold up the rest must be among the shown.
  if (all.size() > most_standstills) {
    std::ranges::stable_partition(all, [&](const Standstill& where) {
      return std::ranges::any_of(where.ranks,
                                 [&](Rank rank) { return std::ranges::binary_search(wording.focus.ranks, rank); });
    });
  }
  wording.sentences = {"The job did not finish: it was killed, hangs or still runs. Where the recording ends:"};
  for (const Standstill& where : std::span(all).first(std::min(all.size(), most_standstills)))
    wording.sentences.push_back(standstill_sentence(where));
  if (all.size() > most_standstills) {
    wording.sentences.push_back(
        fmt::format("The other ranks are at {}.", counted(all.size() - most_standstills, "further place")));
  }
  if (facts.all_wait) {
    wording.sentences.emplace_back(
        "Each rank that is waited for waits itself. If the job makes no progress, it is deadlocked.");
  }
  wording.command = "profile";
}

}  // namespace ranksight
