#include "verdict/evidence/excess.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"
#include "base/statistics.hpp"
#include "verdict/evidence/stops.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

// One column of the table, with each rank set against the median of the others.
class Comparison {
 public:
  Comparison(const WorkTable& table, std::size_t column, std::vector<std::uint32_t> peers)
      : table_(table), column_(column), peers_(std::move(peers)), middles_(table.bins) {
    std::vector<float> values(peers_.size());
    for (std::size_t bin = 0; bin < table.bins && !peers_.empty(); ++bin) {
      std::ranges::transform(peers_, values.begin(), [&](std::uint32_t rank) { return table.of(rank, column)[bin]; });
      const auto middle = values.begin() + std::ssize(values) / 2;
      std::ranges::nth_element(values, middle);
      middles_[bin] = {middle == values.begin() ? 0 : *std::max_element(values.begin(), middle), *middle,
                       middle + 1 == values.end() ? *middle : *std::min_element(middle + 1, values.end())};
    }
    measure_noise();
  }

  bool is_peer(std::uint32_t rank) const { return std::ranges::binary_search(peers_, rank); }
  std::size_t others_of(std::uint32_t rank) const { return peers_.size() - (is_peer(rank) ? 1 : 0); }

  // The median of the others; 0 if there are none.
  std::vector<float> usual_for(std::uint32_t rank) const {
    std::vector<float> usual(middles_.size());
    if (others_of(rank) == 0) return usual;
    const bool among_them = is_peer(rank);
    for (std::size_t bin = 0; bin < usual.size(); ++bin) {
      const float own = table_.of(rank, column_)[bin];
      const auto [below, middle, above] = middles_[bin];
      if (!among_them) {
        usual[bin] = middle;
      } else if (peers_.size() % 2 == 0) {
        usual[bin] = own >= middle ? below : middle;
      } else {
        usual[bin] = ((own >= middle ? below : middle) + (own > middle ? middle : above)) / 2;
      }
    }
    return usual;
  }

  std::vector<float> excess_of(std::uint32_t rank) const {
    std::vector<float> excess = usual_for(rank);
    std::ranges::transform(table_.of(rank, column_), excess, excess.begin(), std::minus());
    return excess;
  }

  double noise = 0;       // of one bin, as a typical rank has it, spikes included
  double calm_noise = 0;  // without spikes

 private:
  // From one step to the next, so that a lasting excess is not taken for noise. With one bin, between the ranks.
  void measure_noise() {
    constexpr std::size_t sampled_ranks = 64;
    std::vector<double> by_rank;
    std::vector<float> changes;
    if (table_.bins < threshold::least_steps) {
      for (const std::uint32_t rank : peers_) changes.push_back(table_.of(rank, column_).front());
      noise = calm_noise = peers_.size() > threshold::few_peers ? robust_deviation(changes) : 0;
      return;
    }
    for (std::size_t at = 0; at < peers_.size() && peers_.size() > 1; at += peers_.size() / sampled_ranks + 1) {
      const std::vector<float> excess = excess_of(peers_[at]);
      double squares = 0;
      // The first step holds the start-up.
      for (std::size_t bin = 2; bin < excess.size(); ++bin)
        squares += std::pow(changes.emplace_back(excess[bin] - excess[bin - 1]), 2);
      by_rank.push_back(std::sqrt(squares / static_cast<double>(excess.size() - 2) / 2));
    }
    calm_noise = robust_deviation(changes) / std::sqrt(2.0);
    noise = peers_.size() > 2 ? median_of(by_rank) : calm_noise;
  }

  const WorkTable& table_;
  std::size_t column_;
  std::vector<std::uint32_t> peers_;
  std::vector<std::array<float, 3>> middles_;  // by bin: the peers' upper median, between its neighbours
};

double errors_in(double amount, double noise, std::size_t bins) {
  return amount / (std::max(noise, 1.0) * std::sqrt(static_cast<double>(bins)));
}

// One function on one rank.
class Examination {
 public:
  Examination(std::uint32_t rank, std::size_t column, const Comparison& function, const Comparison& total,
              bool trusts_total)
      : trusts_total_(trusts_total),
        blank_{.rank = rank, .column = column},
        function_(function),
        total_(total),
        usual_(function.usual_for(rank)),
        excess_(function.excess_of(rank)) {}

  void report(std::vector<Excess>& found) {
    std::vector<bool> struck(excess_.size());
    if (excess_.size() < threshold::least_steps) {
      struck.flip();
      if (Excess lone = summed(struck, Occasion::steady); stands_alone(lone, struck)) found.push_back(std::move(lone));
      return;
    }
    const bool slow_start = is_spike(0);
    if (std::optional<Excess> steady = find_steady()) {
      found.push_back(std::move(*steady));
      return;
    }
    for (std::size_t bin = 1; bin < struck.size(); ++bin) struck[bin] = is_spike(bin);
    if (Excess spikes = summed(struck, Occasion::spikes); spikes.amount > 0 && shows_in_total(spikes, struck, 0))
      found.push_back(std::move(spikes));
    if (!slow_start) return;
    struck.assign(struck.size(), false);
    struck.front() = true;
    if (Excess start = summed(struck, Occasion::start_up);
        shows_in_total(start, struck, threshold::least_errors_in_total))
      found.push_back(std::move(start));
  }

 private:
  bool is_spike(std::size_t bin) const {
    return excess_[bin] > std::max(threshold::least_spike_deviations * function_.calm_noise,
                                   threshold::least_spike_ratio * usual_[bin]);
  }

  Excess summed(const std::vector<bool>& struck, Occasion occasion) const {
    Excess sum = blank_;
    sum.occasion = occasion;
    sum.by_bin.resize(struck.size());
    for (std::size_t bin = 0; bin < struck.size(); ++bin) {
      if (!struck[bin]) continue;
      sum.amount += sum.by_bin[bin] = excess_[bin];
      sum.usual += usual_[bin];
    }
    sum.significance =
        errors_in(sum.amount, function_.noise,
                  static_cast<std::size_t>(std::max<std::ptrdiff_t>(1, std::ranges::count(struck, true))));
    return sum;
  }

  // Time that only moves from one function to another is no extra work.
  bool shows_in_total(const Excess& excess, const std::vector<bool>& struck, double least_errors) const {
    if (!trusts_total_ || !total_.is_peer(blank_.rank) || function_.others_of(blank_.rank) == 0) return true;
    const std::vector<float> total = total_.excess_of(blank_.rank);
    double amount = 0;
    for (std::size_t bin = 0; bin < struck.size(); ++bin) amount += struck[bin] ? total[bin] : 0;
    return amount >= threshold::least_share_in_total * excess.amount &&
           errors_in(amount, total_.noise, static_cast<std::size_t>(std::ranges::count(struck, true))) >= least_errors;
  }

  bool stands_alone(const Excess& excess, const std::vector<bool>& struck) const {
    const double least_ratio = function_.others_of(blank_.rank) < threshold::few_peers
                                   ? threshold::least_lone_ratio_of_few
                                   : threshold::least_lone_ratio;
    return excess.amount > least_ratio * excess.usual && excess.significance >= threshold::least_steady_errors &&
           shows_in_total(excess, struck, threshold::least_errors_in_total);
  }

  // The run of bins with the most excess beyond an allowance. A spike counts no more than a clear excess does, so that
  // a few of them do not pass for a lasting one.
  std::pair<std::size_t, std::size_t> worst_stretch() const {
    std::pair<std::size_t, std::size_t> best;
    double best_sum = 0;
    double sum = 0;
    for (std::size_t bin = 0, first = 0; bin < excess_.size(); ++bin) {
      if (sum <= 0) std::tie(sum, first) = std::pair(0, bin);
      const double allowance = threshold::least_steady_ratio / 2 * usual_[bin] + function_.calm_noise / 2 + 1;
      sum += std::min(excess_[bin] - allowance, 3 * allowance);
      if (sum > best_sum) std::tie(best_sum, best) = std::pair(sum, std::pair(first, bin + 1));
    }
    return best;
  }

  std::optional<Excess> find_steady() {
    const auto [first, last] = worst_stretch();
    if (last - first <
        std::max<std::size_t>(threshold::least_steps, excess_.size() / threshold::most_steps_per_slow_one))
      return std::nullopt;
    const float typical = median_of(std::vector(excess_.begin() + static_cast<std::ptrdiff_t>(first),
                                                excess_.begin() + static_cast<std::ptrdiff_t>(last)));
    std::vector<bool> struck(excess_.size());
    for (std::size_t bin = 0; bin < struck.size(); ++bin) struck[bin] = bin >= first && bin < last;
    const float at_start = std::exchange(excess_.front(), std::min(excess_.front(), 2 * typical));
    const Excess stretch = summed(struck, Occasion::steady);
    const bool lasting = typical * static_cast<double>(last - first) > threshold::least_steady_ratio * stretch.usual &&
                         stretch.amount > threshold::least_steady_ratio * stretch.usual &&
                         errors_in(typical * static_cast<double>(last - first), function_.noise, last - first) >=
                             threshold::least_typical_errors &&
                         stretch.significance >= threshold::least_steady_errors &&
                         shows_in_total(stretch, struck, threshold::least_lasting_errors_in_total);
    if (!lasting) {
      excess_.front() = at_start;
      return std::nullopt;
    }
    for (std::size_t bin = 1; bin < struck.size(); ++bin) struck[bin] = struck[bin] || is_spike(bin);
    return summed(struck, Occasion::steady);
  }

  bool trusts_total_;
  Excess blank_;
  const Comparison& function_;
  const Comparison& total_;
  std::vector<float> usual_;
  std::vector<float> excess_;
};

std::vector<std::uint32_t> ranks_running(const Judged& judged, const WorkTable& table, std::size_t column) {
  std::vector<std::uint32_t> ranks;
  std::ranges::copy_if(judged.chosen, std::back_inserter(ranks),
                       [&](std::uint32_t rank) { return table.sum_of(rank, column) > 0; });
  return ranks;
}

// Where the functions account for too little of a rank's lasting excess, that of its total takes their place.
void add_spread_excesses(const Judged& judged, const WorkTable& table, const Comparison& total,
                         std::vector<Excess>& found) {
  std::vector<double> explained(judged.ranks.size());
  for (const Excess& excess : found) {
    if (excess.amount >= threshold::least_certain_cost * static_cast<double>(judged.length))
      explained[excess.rank] += excess.amount;
  }
  std::vector<Excess> spread;
  for (const std::uint32_t rank : judged.chosen) {
    if (total.is_peer(rank) && total.others_of(rank) > 0)
      Examination(rank, table.total_column(), total, total, true).report(spread);
  }
  std::erase_if(spread, [&](const Excess& one) {
    return one.occasion != Occasion::steady || explained[one.rank] >= threshold::least_share_in_functions * one.amount;
  });
  std::erase_if(found,
                [&](const Excess& one) { return std::ranges::binary_search(spread, one.rank, {}, &Excess::rank); });
  std::ranges::move(spread, std::back_inserter(found));
}

void mark_work_alone(const StopComparison& stops, std::vector<Excess>& found) {
  for (Excess& excess : found) {
    const bool is_alone = stops.work_alone(excess.rank) >= threshold::least_share_alone * excess.amount;
    excess.by_role = excess.by_role || (is_alone && excess.occasion != Occasion::start_up);
  }
}

}  // namespace

std::vector<Excess> find_excesses(const Judged& judged, const FunctionTable& functions, const WorkTable& table) {
  const auto without_masters = [&](std::vector<std::uint32_t> ranks) {
    std::erase_if(ranks, [&](std::uint32_t rank) { return judged.ranks[rank].is_master; });
    return ranks;
  };
  const Comparison total(table, table.total_column(),
                         without_masters(ranks_running(judged, table, table.total_column())));
  std::vector<std::vector<Excess>> by_column(table.functions.size());
  // Where waits are hidden, the odd one out has the extra work. Of two ranks, only a routine's name can tell which.
  const auto may_wait = [&](FunctionId id) { return judged.hides_waits && functions[id].role.sounds_like_waiting; };
  const bool trusts_total =
      !judged.hides_waits || (judged.chosen.size() < 3 && std::ranges::none_of(table.functions, may_wait));
  parallel_for(by_column.size(), [&](std::size_t column) {
    if (may_wait(table.functions[column])) return;
    const std::vector<std::uint32_t> ranks = ranks_running(judged, table, column);
    const Comparison function(table, column, without_masters(ranks));
    // What a master does between its calls is another job than what the others do between theirs.
    const Comparison nobody(table, column, {});
    for (const std::uint32_t rank : ranks) {
      const bool is_own_job = judged.ranks[rank].is_master && table.functions[column] == FunctionId::idle;
      Examination(rank, column, is_own_job ? nobody : function, total, trusts_total).report(by_column[column]);
    }
    for (Excess& excess : by_column[column]) {
      // A function that one rank alone runs is extra work only on top of the others' own, and not on the first rank.
      const double other_work = table.sum_of(excess.rank, table.total_column()) - table.sum_of(excess.rank, column);
      const std::vector<float> usual = total.usual_for(excess.rank);
      const bool does_as_others =
          excess.rank != 0 &&
          other_work >= threshold::least_usual_work_share * std::accumulate(usual.begin(), usual.end(), 0.0);
      excess.by_role = judged.ranks[excess.rank].is_master || (function.others_of(excess.rank) == 0 && !does_as_others);
    }
  });
  std::vector<Excess> found;
  for (std::vector<Excess>& excesses : by_column) std::ranges::move(excesses, std::back_inserter(found));
  if (!judged.hides_waits && table.steps && table.steps->of_main_loop) add_spread_excesses(judged, table, total, found);
  mark_work_alone({table, judged.chosen}, found);
  return found;
}

}  // namespace ranksight
