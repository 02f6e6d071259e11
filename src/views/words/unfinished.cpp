#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include "base/units.hpp"
#include "views/words/dumped_hang.hpp"
#include "views/words/findings.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

constexpr std::size_t most_standstills = 12;

std::string tags_text(std::span<const std::uint64_t> tags) {
  constexpr std::size_t most_tags = 4;
  return fmt::format("tag {}{}", fmt::join(tags.first(std::min(tags.size(), most_tags)), ", tag "),
                     tags.size() > most_tags ? " and more" : "");
}

std::string standstill_sentence(const Standstill& where) {
  using enum Standstill::State;
  const bool is_one = where.ranks.size() == 1;
  const std::string call = quoted_name(where.call) + (where.place.empty() ? "" : " at " + where.place);
  const std::string routine = where.routine.empty() ? "" : ", in " + quoted_name(where.routine);
  std::string text = some_ranks(where.ranks);
  if (where.state == finished) text += " finished";
  if (where.state == aborted) text += fmt::format(" called {}{}", call, routine);
  if (where.state == outside) text += fmt::format(" {} outside MPI{}", is_one ? "is" : "are", routine);
  if (where.state == exited) text += " exited without MPI_Finalize";
  if ((where.state == outside || where.state == exited) && !where.call.empty()) text += ", after " + call;
  if (where.state == in_collective || where.state == in_call)
    text += fmt::format(" {} in {}{}", is_one ? "waits" : "wait", call, routine);
  if (!where.awaited.empty()) {
    text += where.state == in_collective ? fmt::format(", which {} never entered", some_ranks(where.awaited))
                                         : ", for " + some_ranks(where.awaited);
  }
  if (!where.tags.empty()) text += ", with " + tags_text(where.tags);
  text.front() = 'R';
  text += ".";
  for (const auto& [from, tag] : where.strays)
    text += fmt::format(" Rank {} has sent a message with tag {}, which no receive there takes.", from, tag);
  return text;
}

std::string opening_of(const Unfinished& facts) {
  constexpr std::size_t longest_cycle = 8;
  if (!facts.aborted.empty())
    return fmt::format("The job did not finish: {} gave up by `MPI_Abort`.", ranks_text(facts.aborted));
  if (facts.cycle.empty()) return "The job did not finish: it was killed, hangs or still runs.";
  if (facts.cycle.size() > longest_cycle) {
    return fmt::format("The job did not finish. It is in a deadlock: {} wait for each other in a circle.",
                       counted(facts.cycle.size(), "rank"));
  }
  std::string text =
      fmt::format("The job did not finish. It is in a deadlock: rank {} waits for ", facts.cycle.front());
  for (const Rank rank : std::span(facts.cycle).subspan(1)) text += fmt::format("{}, which waits for ", rank);
  return fmt::format("{}{}.", text, facts.cycle.front());
}

std::string_view advice_for(const Unfinished& facts) {
  if (!facts.aborted.empty()) return "Read what that rank printed before it gave up.";
  if (std::ranges::any_of(facts.places, [](const Standstill& where) { return !where.strays.empty(); }))
    return "Make the tags of the send and the receive agree.";
  if (facts.cycle.empty())
    return "Look at the ranks that the others wait for, or give the job more time if it was still making progress.";
  return "Have all ranks make their collectives in the same order. Where they send to each other, use `MPI_Sendrecv` "
         "or post the receives first, since a large send waits for its receive.";
}

}  // namespace

void put_in_words(const Unfinished& facts, const Judged& /*judged*/, Wording& wording) {
  const bool is_dumped = !facts.causes.empty();
  std::vector<Standstill> all = facts.places;
  // Of too many, those that hold up the rest must be among the shown.
  const auto is_in_focus = [&](Rank rank) { return std::ranges::binary_search(wording.focus.ranks, rank); };
  if (is_dumped) {
    std::ranges::stable_partition(
        all, [&](const Standstill& where) { return std::ranges::any_of(where.awaited, is_in_focus); });
  }
  if (is_dumped || all.size() > most_standstills) {
    std::ranges::stable_partition(all, [&](const Standstill& where) {
      return !where.strays.empty() || std::ranges::any_of(where.ranks, is_in_focus);
    });
  }
  const bool names_cause = is_dumped && facts.cycle.empty();
  wording.sentences = names_cause ? causes_of_dumped_hang(facts, wording.focus.ranks) : std::vector{opening_of(facts)};
  wording.sentences.emplace_back(is_dumped ? "Where the dumps end:" : "Where the recording ends:");
  for (const Standstill& where : std::span(all).first(std::min(all.size(), most_standstills)))
    wording.sentences.push_back(is_dumped ? dumped_standstill_sentence(where) : standstill_sentence(where));
  if (all.size() > most_standstills) {
    wording.sentences.push_back(
        fmt::format("The other ranks are at {}.", counted(all.size() - most_standstills, "further place")));
  }
  wording.listed = std::min(all.size(), most_standstills + 1);
  wording.advice = is_dumped ? advice_for_dumped_hang(facts) : advice_for(facts);
  wording.command = is_dumped ? "view" : "profile";
}

}  // namespace ranksight
