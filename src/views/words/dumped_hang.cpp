#include "views/words/dumped_hang.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "views/words/phrases.hpp"

namespace ranksight {
namespace {

using Hold = DumpedCall::Hold;

constexpr std::size_t most_causes = 4;

bool is_message(const Standstill& where) { return where.state == Standstill::State::in_call; }
std::string_view counterpart_of(const Standstill& where) { return contains(where.call, "send") ? "receive" : "send"; }

// "`nccl:all_reduce` number 5 of process group 0 (default_pg)"
std::string numbered_call(const Standstill& where) {
  const std::uint64_t sequence = where.dumped->sequence;
  return fmt::format("{} {} process group {}", quoted_name(where.call),
                     sequence == 0 ? "in" : fmt::format("number {} of", sequence), where.dumped->group);
}

std::string source_of(const Standstill& where) {
  if (where.place.empty()) return "";
  return fmt::format(" at {}{}", where.place, where.routine.empty() ? "" : " in " + quoted_name(where.routine));
}

std::string tensors_of(const Standstill& where) {
  return where.dumped->tensors.empty() ? "" : " with " + where.dumped->tensors;
}

std::string disagreement_of(const Unfinished& facts) {
  const Standstill& first = facts.places[facts.causes.front()];
  std::vector<std::string> sides;
  for (const std::size_t at : std::span(facts.causes).first(std::min(facts.causes.size(), most_causes))) {
    const Standstill& side = facts.places[at];
    sides.push_back(fmt::format("{} called {}{}{}", ranks_text(side.ranks), quoted_name(side.call), tensors_of(side),
                                source_of(side)));
  }
  const std::string what =
      is_message(first) ? "the size of a message in" : fmt::format("collective number {} of", first.dumped->sequence);
  return fmt::format("the ranks disagree on {} process group {}: {}", what, first.dumped->group,
                     joined(sides, ", but "));
}

std::string cause_of(const Standstill& where, std::span<const Rank> culprits) {
  const std::string ranks = ranks_text(where.ranks);
  const std::string call = numbered_call(where);
  std::vector<Rank> missing;
  std::ranges::set_intersection(where.awaited, culprits, std::back_inserter(missing));
  if (where.dumped->hold == Hold::absent && !missing.empty()) {
    if (!is_message(where))
      return fmt::format("{} never entered {}, which {} called{}", ranks_text(missing), call, ranks, source_of(where));
    return fmt::format("{} never posted the {} for {}, which {} called{}", ranks_text(missing), counterpart_of(where),
                       call, ranks, source_of(where));
  }
  if (where.dumped->hold == Hold::left_behind)
    return fmt::format("{} never finished {}{}, although other ranks did", ranks, call, source_of(where));
  if (where.dumped->hold == Hold::undumped) {
    return fmt::format("{} left no dump, and may never have {} {}, which {} called{}", ranks_text(where.awaited),
                       is_message(where) ? "answered" : "entered", call, ranks, source_of(where));
  }
  const bool is_everyone = where.dumped->hold == Hold::all_entered && !is_message(where);
  return fmt::format("{} entered {}{}, and {}", is_everyone ? "all its members" : ranks, call, source_of(where),
                     is_everyone ? "none finished it" : "never finished it");
}

std::string obstacle_of(const Standstill& where) {
  const std::string awaited = where.awaited.empty() ? "" : some_ranks(where.awaited);
  switch (where.dumped->hold) {
    case Hold::absent:
      return is_message(where) ? fmt::format("for which {} posted no {}", awaited, counterpart_of(where))
                               : fmt::format("which {} never entered", awaited);
    case Hold::left_behind:
      return "which other ranks have finished";
    case Hold::undumped:
      return fmt::format("and there is no dump of {}", awaited);
    case Hold::queued:
      return fmt::format("which on {} is queued behind another call", awaited);
    case Hold::all_entered:
      return is_message(where) ? "whose other end is posted too" : "which all members entered";
    default:
      return "and the dumps do not list the group's members";
  }
}

}  // namespace

std::vector<std::string> causes_of_dumped_hang(const Unfinished& facts, std::span<const Rank> culprits) {
  if (facts.places[facts.causes.front()].dumped->hold == Hold::differs)
    return {fmt::format("The job did not finish: {}.", disagreement_of(facts))};
  std::vector<std::string> sentences;
  for (const std::size_t at : std::span(facts.causes).first(std::min(facts.causes.size(), most_causes))) {
    sentences.push_back(fmt::format("{} {}.", sentences.empty() ? "The job did not finish:" : "Besides,",
                                    cause_of(facts.places[at], culprits)));
  }
  return sentences;
}

std::string dumped_standstill_sentence(const Standstill& where) {
  const bool is_one = where.ranks.size() == 1;
  const std::string call = numbered_call(where) + source_of(where);
  std::string text = some_ranks(where.ranks);
  text.front() = 'R';
  if (where.dumped->hold == Hold::none) {
    return fmt::format("{} {} no call open{}.", text, is_one ? "has" : "have",
                       where.call.empty() ? "" : ", after " + call);
  }
  if (where.dumped->hold == Hold::differs) return fmt::format("{} called {}{}.", text, call, tensors_of(where));
  const std::string_view waits = is_one ? "waits" : "wait";
  return fmt::format("{} {} in {}, {}.", text, where.dumped->has_failed ? "gave up" : waits, call, obstacle_of(where));
}

std::string_view advice_for_dumped_hang(const Unfinished& facts) {
  if (!facts.cycle.empty()) {
    return "Have all ranks make their calls in the same order, across process groups too. Where they send to each "
           "other, use `batch_isend_irecv`.";
  }
  switch (facts.places[facts.causes.front()].dumped->hold) {
    case Hold::differs:
      return "Look for a branch, a loop count or a tensor size that depends on the rank or its data, at this call or "
             "just before it. `TORCH_DISTRIBUTED_DEBUG=DETAIL` checks each collective as it is made.";
    case Hold::absent:
      return "Read the log of a rank that is missing, or take its stack with `py-spy dump`. Usually it has raised an "
             "exception, taken another branch, run out of batches, or is stuck loading data or saving a checkpoint.";
    case Hold::left_behind:
      return "Look for a CUDA error in the log of such a rank, and for a fault of its GPU or its network link. Dumps "
             "that were taken at different moments of a running job look like this too.";
    case Hold::undumped:
      return "Collect the missing dumps, which each rank writes on its own host. A rank that wrote none has usually "
             "crashed or been killed, so read its log and its host's.";
    default:
      return "If the job was still running, this is only the call that was under way. Otherwise look for a rank that "
             "left no dump, a kernel that hangs before this call, or a fault in the network, which `NCCL_DEBUG=WARN` "
             "shows.";
  }
}

}  // namespace ranksight
