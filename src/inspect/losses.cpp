#include "inspect/losses.hpp"

#include <numeric>

#include "causes/spells.hpp"
#include "gpu/job.hpp"
#include "team/team.hpp"

namespace ranksight {
namespace {

constexpr Time bin_count = 512;

struct Bins {
  std::vector<CauseTimes> times = std::vector<CauseTimes>(bin_count);

  void add(Cause cause, Window stretch, Time bin, CauseTimes& of_rank) {
    stretch = {std::max<Time>(stretch.begin, 0), std::min(stretch.end, bin * bin_count)};
    for (Time end = 0; stretch.begin < stretch.end; stretch.begin = end) {
      end = std::min(stretch.end, (stretch.begin / bin + 1) * bin);
      times[static_cast<std::size_t>(stretch.begin / bin)].at(raw(cause)) += end - stretch.begin;
      of_rank.at(raw(cause)) += end - stretch.begin;
    }
  }

  void merge(const Bins& other) {
    for (std::size_t at = 0; at < times.size(); ++at)
      std::ranges::transform(times[at], other.times[at], times[at].begin(), std::plus());
  }
};

CauseTimes add_thread(const Scope& scope, const WaitStates& waits, std::uint32_t rank, Cause of_waiting, Time bin,
                      Bins& bins) {
  constexpr std::array<Cause, use_count> causes = {Cause::useful,      Cause::io,       Cause::threads,
                                                   Cause::unexplained, Cause::transfer, Cause::transfer,
                                                   Cause::unexplained, Cause::tracing,  Cause::starved};
  const std::uint32_t lane = scope.graph.first_lane(rank);
  CauseTimes times{};
  std::pair<const SyncCall*, Time> ready{};
  SpellWalk(scope, waits, scope.lanes_of(rank).front()).run([&](const Spell& spell) {
    Window stretch{scope.place(rank, spell.begin), scope.place(rank, spell.end)};
    if (spell.use == Use::tied && spell.next != nullptr) {
      const CallRef ref{lane, static_cast<std::uint32_t>(spell.next - scope.graph.lanes[lane].calls.data())};
      if (ready.first != spell.next)
        ready = {spell.next, waits.times_of(ref).begin + static_cast<Time>(waits.of(ref).split.waiting())};
      bins.add(of_waiting, {stretch.begin, stretch.clamp(ready.second)}, bin, times);
      stretch.begin = stretch.clamp(ready.second);
    }
    bins.add(causes.at(raw(spell.use)), stretch, bin, times);
  });
  return times;
}

CauseTimes add_gpus(const RankWork& work, Cause of_waiting, Time bin, Bins& bins) {
  CauseTimes times{};
  for (const std::vector<GpuStretch>& stretches : work.stretches) {
    for (const GpuStretch& one : stretches)
      bins.add(one.activity.doing == Doing::waiting ? of_waiting : cause_of(one.activity.doing), one.time, bin, times);
  }
  return times;
}

// A rank joins the first group whose founder is near enough, or past so many groups the nearest.
std::vector<std::uint32_t> groups_of(const Losses& losses) {
  constexpr double most_distance = 0.1;
  constexpr std::size_t most_groups = 24;
  const auto distance = [&](std::size_t one, std::size_t other) {
    Int128 apart = 0;
    Int128 all = 0;
    for (std::size_t cause = 0; cause < cause_count; ++cause) {
      apart += std::abs(losses.by_rank[one].at(cause) - losses.by_rank[other].at(cause));
      all += losses.by_rank[one].at(cause) + losses.by_rank[other].at(cause);
    }
    return 2 * share(apart, all);
  };
  std::vector<std::size_t> ranks(losses.by_rank.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::stable_sort(ranks, std::greater(), [&](std::size_t rank) { return losses.lost_by(rank); });
  std::vector<std::size_t> founders;
  std::vector<std::uint32_t> groups(ranks.size());
  for (const std::size_t rank : ranks) {
    const auto nearest =
        std::ranges::min_element(founders, {}, [&](std::size_t founder) { return distance(rank, founder); });
    const bool joins =
        nearest != founders.end() && (founders.size() == most_groups || distance(rank, *nearest) <= most_distance);
    groups[rank] = static_cast<std::uint32_t>((joins ? nearest : founders.end()) - founders.begin());
    if (!joins) founders.push_back(rank);
  }
  return groups;
}

}  // namespace

Time Losses::lost_by(std::size_t rank) const {
  Time lost = 0;
  for (const Cause cause : all_causes) lost += is_loss(cause) ? by_rank[rank].at(raw(cause)) : 0;
  return lost;
}

Losses losses_of(const Scope& scope, const WaitStates& waits, const Ledger& ledger) {
  Losses losses{scope.clocks.span() / bin_count + 1};
  const Cause of_waiting =
      ledger[Cause::serialisation] > ledger[Cause::imbalance] ? Cause::serialisation : Cause::imbalance;
  const std::optional<GpuJob> job = ledger.is_of_gpus ? GpuJob::of(scope, waits, "") : std::nullopt;
  PerWorker<Bins> workers;
  losses.by_rank = scope.map_chosen([&](std::uint32_t rank) {
    return job ? add_gpus(job->ranks[rank], of_waiting, losses.bin, workers.local())
               : add_thread(scope, waits, rank, of_waiting, losses.bin, workers.local());
  });
  Bins& bins = workers.merged();
  scope.graph.team().send_up([&] { return encoded(bins.times); },
                             [&](std::string_view bytes) {
                               Bins theirs;
                               decode(bytes, theirs.times);
                               bins.merge(theirs);
                             });
  const Int128 whole = Int128{losses.bin} * (job ? job->gpus.size() : scope.chosen.size());
  for (const CauseTimes& times : bins.times) {
    std::ranges::transform(times, losses.over_time.emplace_back().begin(),
                           [&](Time time) { return share(time, whole); });
  }
  losses.groups = groups_of(losses);
  return losses;
}

}  // namespace ranksight
