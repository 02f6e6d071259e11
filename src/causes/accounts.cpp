#include "causes/accounts.hpp"

namespace ranksight {
namespace {

// Hands out time, and never more than there is, so that rounding cannot unbalance the ledger.
class Allowance {
 public:
  explicit Allowance(Int128 time) : left_(time) {}

  Int128 take(Int128 wanted) {
    const Int128 taken = std::clamp<Int128>(wanted, 0, left_);
    left_ -= taken;
    return taken;
  }
  Int128 rest() { return take(left_); }

 private:
  Int128 left_;
};

class Bookkeeper {
 public:
  Bookkeeper(const Scope& scope, const std::vector<RankUse>& ranks) : scope_(scope), ranks_(ranks) {
    accounts_.idle_in_rank.resize(ranks.size());
    for (const std::uint32_t rank : scope.chosen) enter_rank(rank);
  }

  Accounts close(const Pricer& pricer, const EvenWork& even, bool lacks_ranks) {
    Ledger split;
    Allowance left(held_on_main_);
    split[ledger_.flushing > 0 ? Cause::tracing : Cause::start_up] = left.take(waiting_for_tracer(pricer.baseline()));
    const Savings saved = savings(pricer, even);
    split[lacks_ranks ? Cause::unexplained : Cause::transfer] = left.take(saved.by_network);
    split[Cause::unexplained] += left.take(saved.by_blind_calls);
    split[Cause::imbalance] = left.take(saved.by_even_work);
    split[Cause::serialisation] = even.most_in_turns ? left.take(on_all_ranks(*even.most_in_turns)) : left.rest();
    split[Cause::imbalance] += left.rest();

    // A rank's helpers are held up as its main thread is.
    Allowance of_helpers(held_on_helpers_);
    for (const Cause cause : all_causes) {
      const double fraction = share(split[cause], held_on_main_);
      split[cause] += of_helpers.take(static_cast<Int128>(fraction * static_cast<double>(held_on_helpers_)));
      ledger_[cause] += split[cause];
    }
    ledger_[Cause::transfer] += of_helpers.rest();
    ledger_.flushing += split[Cause::tracing];
    return std::move(accounts_);
  }

 private:
  struct Savings {
    Int128 by_network = 0;
    Int128 by_blind_calls = 0;
    Int128 by_even_work = 0;
  };

  Int128 on_all_ranks(Time span) const { return Int128{span} * scope_.chosen.size(); }

  Int128 waiting_for_tracer(const Outcome& baseline) const {
    Time end = 0;
    Int128 removed = 0;
    for (const std::uint32_t rank : scope_.chosen) {
      end = std::max(end, scope_.lives[rank].end);
      removed += baseline.removed[rank];
    }
    return on_all_ranks(end - baseline.end) - removed;
  }

  // Each cure is added to those before it.
  Savings savings(const Pricer& pricer, const EvenWork& even) {
    const std::vector<Relief> blind = pricer.is_much(Use::blind) ? pricer.without(Use::blind) : std::vector<Relief>();
    Cure cure = pricer.ideal_network();
    std::vector<Cure> cures = {cure};
    if (!blind.empty()) cures.push_back(cure.add(blind));
    cure.forgets_other_ranks = true;
    if (scope_.graph.rank_count() > 1) cures.push_back(cure.add(even.reliefs));
    const std::vector<Outcome> outcomes = pricer.play_all(cures);
    accounts_.on_ideal_network = outcomes.front();
    const Time without_blind = outcomes[blind.empty() ? 0 : 1].end;
    return {on_all_ranks(pricer.baseline().end - outcomes.front().end) +
                (pricer.is_much(Use::quick) ? 0 : pricer.on_main_threads(Use::quick)),
            blind.empty() ? pricer.on_main_threads(Use::blind) : on_all_ranks(outcomes.front().end - without_blind),
            on_all_ranks(without_blind - outcomes.back().end)};
  }

  void enter_useful(Int128 time) {
    ledger_[Cause::useful] += time;
    ledger_.most_useful = std::max(ledger_.most_useful, static_cast<Time>(time));
  }

  void enter_flush(Int128 time) {
    ledger_[Cause::tracing] += time;
    ledger_.flushing += time;
  }

  void enter_rank(std::uint32_t rank) {
    const RankUse& use = ranks_[rank];
    const Window active = scope_.active(rank);
    const Time recorded = scope_.recorded_in(rank, scope_.elapsed);
    const Time judged = scope_.recorded_in(rank, {active.begin, scope_.judged.end});
    const std::size_t workers = use.helpers.size() + 1;
    ledger_.workers += workers;
    ledger_[Cause::tracing] += Int128{scope_.elapsed.end - scope_.elapsed.begin - recorded} * workers;
    ledger_[Cause::start_up] += Int128{recorded - judged} * workers;

    const UseTimes& main = use.main.times;
    Allowance left(judged);
    Int128 held = left.take(main.cooperating() + scope_.recorded_in(rank, {active.end, scope_.judged.end}));
    enter_flush(left.take(main[Use::flush]));
    ledger_[Cause::io] += left.take(main[Use::io]);
    ledger_[Cause::starved] += left.take(main[Use::starved]);
    Int128 idle = left.take(main[Use::threading] + main[Use::idle]);
    const Int128 useful = scope_.trace.gaps_are_work() ? left.rest() : left.take(main[Use::work]);
    enter_useful(useful);
    idle += left.rest();
    held_on_main_ += held;
    if (use.helpers.empty()) {
      ledger_[Cause::unexplained] += idle;
      return;
    }
    for (const UseTimes& helper : use.helpers) idle += enter_helper(helper, main, judged, held);
    ledger_[Cause::threads] += accounts_.idle_in_rank[rank] = idle;
  }

  // Returns the time in which it is idle while the main thread works.
  Int128 enter_helper(const UseTimes& own, const UseTimes& main, Time judged, Int128 main_held) {
    Allowance left(judged);
    enter_useful(left.take(own[Use::work]));
    ledger_[Cause::starved] += left.take(own[Use::starved]);
    ledger_[Cause::io] += left.take(std::max(own[Use::io], main[Use::io]));
    enter_flush(left.take(std::max(own[Use::flush], main[Use::flush])));
    held_on_helpers_ += left.take(std::max<Int128>(own.cooperating(), main_held));
    return left.rest();
  }

  const Scope& scope_;
  const std::vector<RankUse>& ranks_;
  Accounts accounts_;
  Ledger& ledger_ = accounts_.ledger;
  Int128 held_on_main_ = 0;  // in calls that communicate, or done before the others
  Int128 held_on_helpers_ = 0;
};

}  // namespace

Accounts accounts_of_threads(const Scope& scope, const std::vector<RankUse>& ranks, const Pricer& pricer,
                             const EvenWork& even, bool lacks_ranks) {
  return Bookkeeper(scope, ranks).close(pricer, even, lacks_ranks);
}

}  // namespace ranksight
