#include "causes/pricer.hpp"

#include <cmath>

namespace ranksight {

Pricer::Pricer(const Scope& scope, const WaitStates& waits, const std::vector<RankUse>& ranks)
    : scope_(scope), waits_(waits), ranks_(ranks), replay_(scope, waits) {
  const auto lateness = [&](std::uint32_t rank) {
    return scope.recorded_in(rank, {scope.judged.begin, scope.active(rank).begin});
  };
  const auto is_disturbed = [&](std::uint32_t rank) { return lateness(rank) + ranks[rank].main.times[Use::flush] > 0; };
  if (std::ranges::any_of(scope.chosen, is_disturbed)) {
    undisturbed_ = reliefs([&](std::uint32_t rank, Relief& relief) {
      relief.remove(-time_limit, lateness(rank));
      remove_use(Use::flush, rank, relief);
    });
  }
  baseline_ = play({});
  if (is_much(Use::quick)) quick_calls_ = without(Use::quick);
}

std::vector<Outcome> Pricer::play_all(std::vector<Cure> cures) const {
  for (Cure& cure : cures) cure.add(undisturbed_);
  return replay_.play(cures);
}

Int128 Pricer::on_main_threads(Use use) const {
  Int128 sum = 0;
  for (const std::uint32_t rank : scope_.chosen) sum += ranks_[rank].main.times[use];
  return sum;
}

bool Pricer::is_much(Use use) const {
  constexpr double least_share = 0.005;
  return share(on_main_threads(use), Int128{scope_.length} * scope_.chosen.size()) >= least_share;
}

std::vector<Relief> Pricer::reliefs(const std::function<void(std::uint32_t, Relief&)>& make) const {
  std::vector<Relief> all;
  all.reserve(scope_.chosen.size());
  for (const std::uint32_t rank : scope_.chosen) all.emplace_back(scope_, rank);
  scope_.graph.for_each_rank([&](std::uint32_t rank) {
    if (!scope_.is_chosen[rank]) return;
    Relief& relief = *std::ranges::lower_bound(all, rank, {}, &Relief::rank);
    make(rank, relief);
    relief.close();
  });
  return all;
}

void Pricer::remove_use(Use use, std::uint32_t rank, Relief& relief) const {
  if (ranks_[rank].main.times[use] == 0) return;
  SpellWalk(scope_, waits_, scope_.lanes_of(rank).front()).run([&](const Spell& spell) {
    if (spell.use == use) relief.remove(spell.begin, spell.end - spell.begin);
  });
}

std::vector<Relief> Pricer::without(Use use) const {
  if (std::ranges::all_of(scope_.chosen, [&](std::uint32_t rank) { return ranks_[rank].main.times[use] == 0; }))
    return {};
  return reliefs([&](std::uint32_t rank, Relief& relief) { remove_use(use, rank, relief); });
}

std::vector<Relief> Pricer::less_busy(std::span<const Time> amounts) const {
  return reliefs([&](std::uint32_t rank, Relief& relief) {
    const UseTimes& times = ranks_[rank].main.times;
    const double fraction = std::min(1.0, share(amounts[rank], times[Use::work] + times[Use::threading]));
    SpellWalk(scope_, waits_, scope_.lanes_of(rank).front()).run([&](const Spell& spell) {
      if (spell.use == Use::work || spell.use == Use::threading)
        relief.remove(spell.begin, std::llround(fraction * static_cast<double>(spell.end - spell.begin)));
    });
  });
}

}  // namespace ranksight
