#include "causes/accounts.hpp"

namespace ranksight {
namespace {

// Of the judged time. A use with less is not worth a replay of its own.
constexpr double least_share_to_replay = 0.005;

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

  Int128 on_main_threads(Use use) const {
    Int128 sum = 0;
    for (const std::uint32_t rank : scope_.chosen) sum += ranks_[rank].main.times[use];
    return sum;
  }

  Int128 waiting_for_tracer(const Outcome& baseline) const {
    Time end = 0;
    Int128 removed = 0;
    for (const std::uint32_t rank : scope_.chosen) {
      end = std::max(end, scope_.lives[rank].end);
      removed += baseline.removed[rank];
    }
    return on_all_ranks(end - baseline.end) - removed;
  }

  Savings savings(const Pricer& pricer, const EvenWork& even) const {
    const auto is_much = [&](Use use) {
      return share(on_main_threads(use), on_all_ranks(scope_.length)) >= least_share_to_replay;
    };
    const std::vector<Relief> quick = is_much(Use::quick) ? pricer.without(Use::quick) : std::vector<Relief>();
    const std::vector<Relief> blind = is_much(Use::blind) ? pricer.without(Use::blind) : std::vector<Relief>();
    Cure cure{.has_ideal_network = true};
    Time end = pricer.baseline().end;
    const auto saved_by = [&](std::span<const Relief> more) {
      const Time new_end = pricer.play(cure.add(more)).end;
      return on_all_ranks(std::exchange(end, new_end) - new_end);
    };
    Savings saved;
    saved.by_network = saved_by(quick) + (quick.empty() ? on_main_threads(Use::quick) : 0);
    saved.by_blind_calls = blind.empty() ? on_main_threads(Use::blind) : saved_by(blind);
    cure.forgets_other_ranks = true;
    if (scope_.graph.rank_count() > 1) saved.by_even_work = saved_by(even.reliefs);
    return saved;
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

Ledger ledger_of_gpus(const Scope& scope, std::span<const GpuUse> gpus, const Waits& waits) {
  Ledger ledger{.workers = gpus.size(), .is_of_gpus = true};
  for (const GpuUse& gpu : gpus) {
    Allowance left(scope.elapsed.end - scope.elapsed.begin);
    const auto useful = static_cast<Time>(left.take(gpu.busy - gpu.exposed_communication));
    ledger[Cause::useful] += useful;
    ledger.most_useful = std::max(ledger.most_useful, useful);
    const auto own = std::ranges::lower_bound(waits.by_rank, gpu.rank, {}, &WaitRow::rank);
    const double waiting =
        own == waits.by_rank.end() ? 0 : std::min(1.0, share(own->split.waiting(), gpu.communication));
    Allowance exposed(left.take(gpu.exposed_communication));
    ledger[Cause::imbalance] +=
        exposed.take(static_cast<Int128>(waiting * static_cast<double>(gpu.exposed_communication)));
    ledger[Cause::transfer] += exposed.rest();
    ledger[Cause::launch] += left.take(gpu.idle);
    ledger[Cause::start_up] += left.rest();
  }
  return ledger;
}

}  // namespace ranksight
