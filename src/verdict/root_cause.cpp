#include "verdict/root_cause.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace ranksight {
namespace {

// Shares of the run that a delay must cost to be reported: the weaker the evidence, the more.
constexpr double least_certain_cost = 0.003;
constexpr double least_steady_cost = 0.015;
constexpr double least_lone_cost = 0.03;
constexpr double least_wandering_cost = 0.05;
constexpr double least_serial_cost = 0.1;
constexpr double least_one_off_cost = 0.1;  // any machine stalls a rank now and then
constexpr double least_start_up_cost = 0.05;

constexpr double certain_errors = 6;
constexpr std::size_t most_accused = 3;
constexpr std::size_t most_jobs = 3;

// The greatest first.
std::vector<Suspect> suspects_of(std::vector<Excess> excesses) {
  std::ranges::stable_sort(excesses, std::greater(), &Excess::amount);
  std::map<std::uint32_t, Suspect> by_rank;
  for (Excess& excess : excesses) {
    Suspect& suspect = by_rank[excess.rank];
    suspect.amount += excess.amount;
    suspect.excesses.push_back(std::move(excess));
  }
  std::vector<Suspect> suspects;
  suspects.reserve(by_rank.size());
  for (auto& [rank, suspect] : by_rank) suspects.push_back(std::move(suspect));
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::amount);
  return suspects;
}

// A rank's jobs are judged one by one, since some are done while the others work. The greatest first.
std::vector<Suspect> jobs_of(std::vector<Excess> excesses) {
  std::ranges::stable_sort(excesses, std::greater(), &Excess::amount);
  std::vector<Suspect> jobs;
  for (const Excess& excess : excesses | std::views::take(most_jobs)) jobs.push_back({{excess}, excess.amount});
  return jobs;
}

// In how many bins any of them strikes.
std::size_t bins_struck(std::span<const Suspect> suspects) {
  std::set<std::size_t> bins;
  for (const Suspect& suspect : suspects) {
    for (const Excess& excess : suspect.excesses) {
      for (std::size_t bin = 0; bin < excess.by_bin.size(); ++bin) {
        if (excess.by_bin[bin] != 0) bins.insert(bin);
      }
    }
  }
  return bins.size();
}

// Those with at least this share of the greatest's excess.
std::vector<Suspect*> notable(std::vector<Suspect>& suspects, double least_share) {
  std::vector<Suspect*> chosen;
  for (Suspect& suspect : suspects) {
    if (suspect.amount >= least_share * suspects.front().amount) chosen.push_back(&suspect);
  }
  return chosen;
}

class Inquiry {
 public:
  Inquiry(const Scope& scope, std::vector<Excess> excesses, Appraiser& appraiser)
      : scope_(scope), appraiser_(appraiser) {
    std::array<std::vector<Excess>, 4> groups;
    for (Excess& excess : excesses) {
      if (excess.amount < least_certain_cost * static_cast<double>(scope.length)) continue;
      groups.at(excess.by_role ? 3 : static_cast<std::size_t>(excess.occasion)).push_back(std::move(excess));
    }
    steady_ = suspects_of(std::move(groups[0]));
    spiking_ = suspects_of(std::move(groups[1]));
    starting_ = suspects_of(std::move(groups[2]));
    in_role_ = jobs_of(std::move(groups[3]));
  }

  std::vector<Delay> run() {
    judge_steady();
    judge_spikes();
    for (Suspect& job : in_role_) {
      if (report(DelayKind::serial_phase, {&job}, least_serial_cost)) break;
    }
    if (!starting_.empty()) report(DelayKind::start_up, notable(starting_, 0.5), least_start_up_cost);
    return std::move(delays_);
  }

 private:
  double share_of_run(const Cost& cost) const {
    const std::size_t others = std::max<std::size_t>(scope_.chosen.size(), 2) - 1;
    return std::max(share(cost.saving, scope_.length), share(cost.waiting, Int128{scope_.length} * others));
  }

  // Whether it costs enough.
  bool report(DelayKind kind, const std::vector<Suspect*>& guilty, double least_cost,
              std::span<Suspect* const> mended = {}) {
    double amount = 0;
    for (const Suspect* suspect : guilty) amount += suspect->amount;
    if (amount < least_cost * static_cast<double>(scope_.length)) return false;
    Delay delay{.kind = kind, .cost = appraiser_.cost_of(guilty, mended)};
    if (share_of_run(delay.cost) < (delay.cost.weak ? std::max(least_cost, least_steady_cost) : least_cost))
      return false;
    for (const Suspect* suspect : guilty)
      delay.excesses.insert(delay.excesses.end(), suspect->excesses.begin(), suspect->excesses.end());
    delays_.push_back(std::move(delay));
    return true;
  }

  static double least_cost_for(const Suspect& suspect) {
    const Excess& main = suspect.excesses.front();
    if (main.occasion == Occasion::spikes && bins_struck({&suspect, 1}) == 1) return least_one_off_cost;
    if (main.occasion == Occasion::spikes || main.by_bin.size() < 3) return least_lone_cost;
    return main.significance >= certain_errors ? least_certain_cost : least_steady_cost;
  }

  // Two slow ranks hide each other, so each is judged in a run in which the others are mended.
  void accuse(const std::vector<Suspect*>& suspects, std::size_t count) {
    const std::size_t first_delay = delays_.size();
    std::vector<Suspect*> accused;
    for (Suspect* suspect : std::span(suspects).first(count)) {
      std::vector<Suspect*> others = suspects;
      std::erase(others, suspect);
      if (report(DelayKind::slow_rank, {suspect}, least_cost_for(*suspect), others)) accused.push_back(suspect);
    }
    if (accused.empty()) return;
    const Cost together = appraiser_.cost_of(accused);
    for (Delay& delay : std::span(delays_).subspan(first_delay)) {
      delay.cost.saving = together.saving;
      for (const Suspect* suspect : accused) delay.saved_with.push_back(suspect->rank());
      std::ranges::sort(delay.saved_with);
    }
  }

  // Of many, only those that stand out even among them are accused.
  void judge_steady() {
    if (steady_.empty()) return;
    const std::vector<Suspect*> suspects = notable(steady_, 0.05);
    if (suspects.size() <= most_accused) {
      accuse(suspects, suspects.size());
      return;
    }
    std::size_t count = 0;
    while (suspects[count]->amount >= 1.5 * suspects[most_accused]->amount) ++count;
    accuse(suspects, count);
    report(DelayKind::imbalance, {suspects.begin() + static_cast<std::ptrdiff_t>(count), suspects.end()},
           least_lone_cost, std::span(suspects).first(count));
  }

  void judge_spikes() {
    std::erase_if(spiking_,
                  [this](const Suspect& one) { return std::ranges::count(steady_, one.rank(), &Suspect::rank) > 0; });
    if (spiking_.empty()) return;
    if (const std::vector<Suspect*> suspects = notable(spiking_, 0.25);
        suspects.size() >= std::min<std::size_t>(3, scope_.chosen.size())) {
      const bool recurs = bins_struck(spiking_) > 1;
      report(recurs ? DelayKind::wandering : DelayKind::imbalance, notable(spiking_, 0),
             recurs ? least_wandering_cost : least_one_off_cost);
    } else if (suspects.front()->excesses.front().significance >= certain_errors) {
      accuse(suspects, suspects.size());
    }
  }

  const Scope& scope_;
  Appraiser& appraiser_;
  std::vector<Suspect> steady_;
  std::vector<Suspect> spiking_;
  std::vector<Suspect> starting_;
  std::vector<Suspect> in_role_;
  std::vector<Delay> delays_;
};

}  // namespace

std::vector<std::uint32_t> Delay::ranks() const {
  std::set<std::uint32_t> all;
  for (const Excess& excess : excesses) all.insert(excess.rank);
  return {all.begin(), all.end()};
}

std::vector<Delay> find_delays(const Scope& scope, std::vector<Excess> excesses, Appraiser& appraiser) {
  return Inquiry(scope, std::move(excesses), appraiser).run();
}

}  // namespace ranksight
