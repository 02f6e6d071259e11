#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>

#include "base/units.hpp"
#include "model/selection.hpp"
#include "views/words/findings.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

std::string uneven_headline(const Imbalance& facts, const Focus& focus) {
  std::string where;
  if (focus.function)
    where = ", above all in " + quoted_name(*focus.function) + (focus.place.empty() ? "" : " at " + focus.place);
  if (facts.before) where = ", above all before " + call_text(*facts.before);
  if (facts.moves)
    return fmt::format("The work is uneven within each step, and the ranks that have most keep changing{}.", where);
  const bool is_one = focus.ranks.size() == 1;
  return fmt::format("The work is uneven: {} {} more than {} share{}.", ranks_text(focus.ranks),
                     is_one ? "has" : "have", is_one ? "its" : "their", where);
}

std::string chain_text(std::span<const Rank> chain) {
  constexpr std::size_t most_shown = 8;
  std::string text = fmt::format("{}", fmt::join(chain.first(std::min(chain.size(), most_shown)), " > "));
  return chain.size() > most_shown ? fmt::format("{} > ... > {}", text, chain.back()) : text;
}

std::string region_text(const Focus& focus, std::string_view lead) {
  if (!focus.function) return "";
  return fmt::format("{} {}{}", lead, quoted_name(*focus.function), focus.place.empty() ? "" : " at " + focus.place);
}

std::string other_ranks_sentence(const Wording& wording, const Judged& judged) {
  const std::string ranks = judged.chosen.size() > 1 ? " of " + ranks_text(wording.focus.ranks) : "";
  return fmt::format("The threads{} are idle for {} because of it.", ranks, loss_text(wording.lost, judged));
}

}  // namespace

void put_in_words(const Imbalance& facts, const Judged& judged, Wording& wording) {
  wording.sentences = {uneven_headline(facts, wording.focus)};
  if (!facts.idle.empty()) {
    std::string& idle = wording.sentences.emplace_back(
        fmt::format("{} {} next to nothing.", ranks_text(facts.idle), facts.idle.size() == 1 ? "does" : "do"));
    if (idle.starts_with('r')) idle.front() = 'R';
  }
  wording.sentences.push_back(fmt::format("The ranks with less wait {}{}.", loss_text(wording.lost, judged),
                                          facts.waiting_in ? ", mostly in " + call_text(*facts.waiting_in) : ""));
  wording.sentences.push_back(prediction("With the same work shared evenly", wording.saving, judged));
  wording.evidence = {fmt::format("a rank works for {} on average, at most {} and at least {}",
                                  duration_text(facts.mean), duration_text(facts.most), duration_text(facts.least))};
  if (facts.sampled)
    wording.evidence.push_back(sampled_line(wording.focus.function.value_or(""), no_rank, *facts.sampled));
  const std::vector<std::string>& hosts = wording.focus.hosts;
  if (hosts.size() == 1 && wording.focus.ranks.size() < judged.ranks.size() &&
      std::ranges::count(judged.ranks, hosts.front(), &JudgedRank::host) == std::ssize(wording.focus.ranks)) {
    wording.evidence.push_back(
        fmt::format("those are the ranks of host {}, which may be slower than the rest", hosts.front()));
  }
  wording.weak = facts.weak;
  wording.advice =
      facts.moves
          ? "Balance the load again every few steps, or cut the problem into many small pieces and deal them out in "
            "turn."
          : "Split the problem by its cost and not by its size, or switch on the program's load balancing. If the "
            "ranks run different parts of the model, give the slower part more ranks.";
  wording.command = "frame";
}

void put_in_words(const Serialisation& facts, const Judged& judged, Wording& wording) {
  wording.sentences = {
      fmt::format("The ranks {}work one after another: even with equal work, only {:.1f} of {} are busy at a time.",
                  2 * facts.working > static_cast<double>(judged.chosen.size() + 1) ? "partly " : "", facts.working,
                  count_text(judged.chosen.size())),
      fmt::format("They wait {} for their turn{}.", loss_text(wording.lost, judged),
                  facts.formed_by ? ", in a chain formed by " + call_text(*facts.formed_by) : ""),
      prediction("If they worked at the same time", wording.saving, judged)};
  if (facts.chain.size() > 1) wording.evidence = {"the critical path runs through ranks " + chain_text(facts.chain)};
  wording.advice =
      "Do the work that needs no message before that call, or drop the call if it only keeps order. If each rank does "
      "need the one before it, pass on smaller pieces sooner.";
  if (judged.is_of_gpus)
    wording.advice = "Cut each batch into more micro-batches, or give the pipeline an interleaved schedule.";
  wording.command = "frame";
}

void put_in_words(const ThreadImbalance& facts, const Judged& judged, Wording& wording) {
  wording.sentences = {fmt::format("The threads have uneven work{}.", region_text(wording.focus, " in")),
                       other_ranks_sentence(wording, judged), prediction("With even threads", wording.saving, judged)};
  wording.evidence = {fmt::format("of the {} of rank {}, the busiest works for {} and the least busy for {}",
                                  counted(facts.threads, "thread"), facts.rank, duration_text(facts.most),
                                  duration_text(facts.least))};
  if (!facts.busiest.empty()) {
    const bool is_one = facts.busiest.size() == 1;
    wording.evidence.push_back(fmt::format("{} {} {} more than {} share", is_one ? "thread" : "threads",
                                           rank_list_text(facts.busiest), is_one ? "has" : "have",
                                           is_one ? "its" : "their"));
  }
  wording.advice =
      "Give that loop `schedule(dynamic)` or `schedule(guided)`, or smaller chunks. Or run more ranks with fewer "
      "threads each.";
  wording.command = "frame";
  wording.shown_ranks = std::to_string(facts.rank);
}

void put_in_words(const SerialThread& facts, const Judged& judged, Wording& wording) {
  wording.sentences = {
      fmt::format("A serial phase: one of the {} of rank {} works alone for {}{}.", counted(facts.threads, "thread"),
                  facts.rank, duration_text(facts.alone), region_text(wording.focus, ", above all in")),
      other_ranks_sentence(wording, judged),
      prediction("With that work shared among the threads", wording.saving, judged)};
  wording.advice = "Put that work into a parallel region too, or run more ranks with fewer threads each.";
  wording.command = "frame";
  wording.shown_ranks = std::to_string(facts.rank);
}

}  // namespace ranksight
