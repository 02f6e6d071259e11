#include "verdict/evidence/delay_weighing.hpp"
#include <algorithm>
#include <cmath>
#include <set>
#include "base/statistics.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

class DelayDescriber {
 public:
  DelayDescriber(const Charge& charge, const Loop& loop, const Evidence& evidence)
      : charge_(charge), loop_(loop), evidence_(evidence) {
    for (const Suspect* suspect : charge.guilty) {
      ranks_.insert(suspect->rank());
      for (const Excess& excess : suspect->excesses) excesses_.push_back(&excess);
    }
    for (std::size_t bin = 0; bin < table_.bins; ++bin) {
      const auto strikes = [&](const Excess* one) { return one->by_bin[bin] != 0; };
      if (charge.wanders ? std::ranges::any_of(excesses_, strikes) : strikes(&main_)) struck_.push_back(bin);
    }
  }

  Found<Delay> describe(const Cost& cost) const {
    Found<Delay> found{{.extra = extra_work(), .weak = cost.weak, .pattern = pattern()},
                       focus(),
                       evidence_.on_all_workers(cost.waiting),
                       cost.saving,
                       {{Cause::imbalance, Cause::serialisation, Cause::unexplained, Cause::launch}}};
    Delay& delay = found.facts;
    if (cost.waiting_in) delay.waiting_in = most_waited_in(*cost.waiting_in);
    const ExtraWork& work = delay.extra.front();
    found.focus.function = work.function;
    if (work.sampled) found.focus.place = evidence_.place_of(evidence_.functions[work.sampled->function].defined_at);
    if (found.focus.place.empty() && !work.function && work.before) found.focus.place = work.before->place;
    if (cost.through) delay.through = judged_.ranks[*cost.through].rank;
    if (delay.pattern != Pattern::none && table_.steps) delay.strikes = strikes(*table_.steps);
    if (!cost.weak && ranks_.size() == 1) delay.share_of_critical_path = share_of_critical_path();
    const std::vector<std::string>& hosts = found.focus.hosts;
    delay.is_on_one_host_of_several = hosts.size() == 1 && std::ranges::any_of(judged_.chosen, [&](std::uint32_t rank) {
                                        return judged_.ranks[rank].host != hosts.front();
                                      });
    return found;
  }

 private:
  CallPlace most_waited_in(FunctionId function) const {
    const auto site = std::ranges::find(evidence_.waits, function, &SiteWaits::function);
    return site == evidence_.waits.end() ? CallPlace{evidence_.name_of(function).value_or("")} : site->name;
  }

  // Of an excess in the total: the function that has much of it, if one does.
  std::optional<std::size_t> column_of(const Excess& excess) const {
    if (excess.column != table_.total_column()) return excess.column;
    for (std::size_t column = 0; column < table_.functions.size(); ++column) {
      std::vector<double> others;
      for (const std::uint32_t rank : judged_.chosen) {
        if (rank != excess.rank) others.push_back(table_.sum_of(rank, column));
      }
      if (table_.sum_of(excess.rank, column) - median_of(others) >= threshold::leading_share * excess.amount)
        return column;
    }
    return std::nullopt;
  }

  std::vector<ExtraWork> extra_work() const {
    constexpr std::size_t most = 3;
    std::vector<ExtraWork> extra;
    for (const Excess* one : std::span(excesses_).first(std::min(excesses_.size(), most))) {
      if (one->amount < main_.amount / 10) continue;
      const std::optional<std::size_t> column = column_of(*one);
      extra.push_back({.rank = judged_.ranks[one->rank].rank,
                       .function = column ? evidence_.name_of(table_.functions[*column]) : std::nullopt,
                       .amount = one->amount,
                       .usual = one->usual,
                       .spares_some_steps = std::ranges::count(one->by_bin, 0.0F) > 0,
                       .is_spread = one->column == table_.total_column(),
                       .before = charge_.wanders ? std::nullopt : loop_.stops.main_stop(one->rank, one->column)});
      ExtraWork& work = extra.back();
      if (!work.function && !charge_.wanders)
        work.sampled = evidence_.sampled.excess_of(one->rank, one->amount, judged_.chosen);
      if (work.sampled) work.function = evidence_.name_of(work.sampled->function);
    }
    return extra;
  }

  Focus focus() const {
    Focus focus = evidence_.focus_on(std::vector(ranks_.begin(), ranks_.end()));
    focus.window = close_up();
    focus.around = around();
    if (const std::optional<std::size_t> column = column_of(main_))
      focus.place = evidence_.place_of(evidence_.functions[table_.functions[*column]].defined_at);
    for (const std::uint32_t rank : ranks_)
      std::ranges::copy(loop_.events->lanes_of(rank), std::back_inserter(focus.lanes));
    return focus;
  }

  // A few steps, from the first that it struck hard, where steps are too many to tell apart in one picture.
  std::optional<Window> close_up() const {
    constexpr std::size_t shown_steps = 5;
    if (table_.first_step(table_.bins) <= 2 * shown_steps || table_.rows[main_.rank].steps.empty()) return std::nullopt;
    // The first step holds the start-up.
    const std::span bins = std::span(struck_).subspan(struck_.front() == 0 && struck_.size() > 1 ? 1 : 0);
    const auto excess_in = [&](std::size_t bin) { return std::abs(main_.by_bin[bin]); };
    const float hard = excess_in(std::ranges::max(bins, {}, excess_in)) / 2;
    const std::size_t bin = *std::ranges::find_if(bins, [&](std::size_t one) { return excess_in(one) >= hard; });
    return loop_.events->window_of_steps(main_.rank, table_.first_step(bin), shown_steps);
  }

  std::optional<RankRange> around() const {
    constexpr std::size_t most_rows = 32;
    constexpr std::size_t reach = 4;
    if (judged_.chosen.size() <= most_rows || ranks_.size() > 1) return std::nullopt;
    const std::size_t first = std::max<std::size_t>(main_.rank, reach) - reach;
    return RankRange{judged_.ranks[first].rank,
                     judged_.ranks[std::min(first + 2 * reach, judged_.ranks.size() - 1)].rank};
  }

  Pattern pattern() const {
    if (charge_.wanders) return Pattern::wanders;
    if (!charge_.has_pattern || table_.bins < threshold::least_steps) return Pattern::none;
    if (4 * struck_.size() >= 3 * table_.bins)
      return table_.steps && table_.steps->of_main_loop ? Pattern::always : Pattern::phase;
    const bool in_a_row = 2 * struck_.size() > struck_.back() - struck_.front() &&
                          struck_.size() >= std::max<std::size_t>(4, table_.bins / 8);
    return in_a_row && main_.occasion == Occasion::steady ? Pattern::phase : Pattern::few_steps;
  }

  Strikes strikes(const Steps& steps) const {
    Strikes all{0, table_.first_step(struck_.front()) + 1, table_.first_step(struck_.back() + 1), steps.count};
    for (const std::size_t bin : struck_) all.count += table_.first_step(bin + 1) - table_.first_step(bin);
    if (!steps.of_main_loop) all.phase = steps.name;
    return all;
  }

  std::optional<double> share_of_critical_path() const {
    const std::optional<CriticalPath>& path = evidence_.critical_path;
    if (!path || path->length == 0) return std::nullopt;
    Time own = 0;
    for (const PathShare& part : path->shares) own += part.rank == judged_.ranks[main_.rank].rank ? part.time : 0;
    return share(own, path->length);
  }

  const Charge& charge_;
  const Loop& loop_;
  const Evidence& evidence_;
  const Judged& judged_ = evidence_.judged;
  const WorkTable& table_ = loop_.work;
  const Excess& main_ = charge_.guilty.front()->excesses.front();
  std::set<std::uint32_t> ranks_;
  std::vector<const Excess*> excesses_;
  std::vector<std::size_t> struck_;  // bins
};

}  // namespace

std::optional<Found<Delay>> weigh(const Charge& charge, const Loop& loop, const Evidence& evidence) {
  const Judged& judged = evidence.judged;
  double amount = 0;
  for (const Suspect* suspect : charge.guilty) amount += suspect->amount;
  if (charge.guilty.empty() || amount < charge.least_cost * static_cast<double>(judged.length)) return std::nullopt;
  const Cost cost = cost_of(charge.guilty, charge.mended, loop, judged);
  const std::size_t others = std::max<std::size_t>(judged.chosen.size(), 2) - 1;
  const double of_run =
      std::max(share(cost.saving, judged.length), share(cost.waiting, Int128{judged.length} * others));
  if (of_run < std::max(charge.least_cost, cost.weak ? threshold::least_steady_cost : 0)) return std::nullopt;
  return DelayDescriber(charge, loop, evidence).describe(cost);
}

}  // namespace ranksight
