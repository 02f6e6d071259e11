#include "verdict/detectors/slow_gpu.hpp"

#include <algorithm>
#include <numeric>

#include "verdict/evidence/evidence.hpp"
#include "verdict/evidence/thresholds.hpp"

namespace ranksight {
namespace {

struct GpuSuspect {
  std::size_t gpu = 0;
  Time excess = 0;
  std::size_t slow_steps = 0;
  std::size_t steps = 0;
};

// By falling excess.
std::vector<GpuSuspect> weigh_gpus(const GpuFacts& facts, std::span<const Time> usual) {
  std::vector<GpuSuspect> all;
  for (const GpuLoad& gpu : facts.loads) {
    GpuSuspect& one = all.emplace_back(GpuSuspect{all.size()});
    for (std::size_t step = 0; step < facts.steps; ++step) {
      if (gpu.load_by_step[step] == 0) continue;
      const Time excess = gpu.load_by_step[step] - usual[step];
      one.excess += excess;
      one.slow_steps += share(excess, usual[step]) >= threshold::least_gpu_ratio / 2 ? 1 : 0;
      ++one.steps;
    }
  }
  std::ranges::stable_sort(all, std::greater(), &GpuSuspect::excess);
  return all;
}

// The few that stand out from all the rest.
std::span<const GpuSuspect> accused_among(std::span<const GpuSuspect> all, const GpuFacts& facts) {
  const std::size_t most = std::min(threshold::most_accused, std::max<std::size_t>(1, (all.size() - 1) / 2));
  std::size_t count = 0;
  for (std::size_t at = 0; at < most; ++at) {
    const Time excess = all[at].excess;
    if (share(excess, facts.loads[all[at].gpu].load() - excess) < threshold::least_gpu_ratio) break;
    if (static_cast<double>(excess) >= threshold::least_standing_out * static_cast<double>(all[at + 1].excess))
      count = at + 1;
  }
  return all.first(count);
}

// Each step loses its excess, from the tasks that have more than is usual.
GpuCure cure_of(std::span<const GpuSuspect> accused, const GpuFacts& facts, std::span<const Time> usual) {
  struct Levelling {
    std::map<Task, TaskTimes> tasks;
    double part = 0;  // of its load that those excesses are
  };
  std::map<std::size_t, Levelling> by_gpu;
  for (const GpuSuspect& one : accused) {
    Levelling& levelling = by_gpu[one.gpu] = {compared_tasks(facts, one.gpu)};
    for (const auto& [task, times] : levelling.tasks)
      levelling.part += share(std::max<Time>(0, times.excess()), facts.loads[one.gpu].load());
  }
  return {[&facts, usual, by_gpu](std::size_t gpu, std::size_t step, const Activity& activity) {
    const auto found = by_gpu.find(gpu);
    if (found == by_gpu.end() || !is_load(activity.doing) || found->second.part == 0) return 0.0;
    const TaskTimes& times = found->second.tasks.at({activity.doing, activity.function});
    const Time load = facts.loads[gpu].load_by_step[step];
    return std::min(1.0, share(std::max<Time>(0, times.excess()), times.own) *
                             share(std::max<Time>(0, load - usual[step]), load) / found->second.part);
  }};
}

KernelCount computing_of(const GpuLoad& gpu, const Evidence& evidence) {
  KernelCount sum;
  for (const auto& [id, count] : gpu.kernels) {
    const Function& function = evidence.functions[id];
    if (function.gpu_work != GpuWork::copy && !is_cooperation(function.role.category))
      sum = {sum.launches + count.launches, sum.size + count.size, sum.time + count.time};
  }
  return sum;
}

void find_reason(const GpuLoad& slow, const GpuLoad& usual, const Evidence& evidence, SlowGpu& facts) {
  using enum SlowGpu::Reason;
  const KernelCount own = computing_of(slow, evidence);
  const KernelCount other = computing_of(usual, evidence);
  if (2 * (own.time - other.time) < facts.load - facts.usual) return;
  const double launches = share(own.launches, other.launches);
  const double sizes = share(own.size, other.size);
  facts.reason = sizes == 0 ? unknown_sizes : same_kernels;
  if (sizes >= threshold::other_work) facts.reason = larger_kernels;
  if (launches >= threshold::other_work || (facts.reason != larger_kernels && facts.excesses.front().usual == 0))
    facts.reason = more_kernels;
  facts.more_work = facts.reason == more_kernels ? launches : sizes;
}

}  // namespace

std::vector<Found<SlowGpu>> SlowGpu::find(const Evidence& evidence) {
  if (!evidence.gpus || evidence.gpus->facts.loads.size() < 2) return {};
  const auto& [job, pricer] = *evidence.gpus;
  const std::vector<Time> usual = usual_loads(job);
  const std::vector<GpuSuspect> all = weigh_gpus(job, usual);
  const std::span<const GpuSuspect> accused = accused_among(all, job);
  if (accused.empty()) return {};
  const GpuSuspect& worst = accused.front();
  const Time saving = pricer.saving(cure_of(accused, job, usual));
  const bool is_steady = share(worst.slow_steps, worst.steps) >= threshold::least_steady_steps;
  if (share(saving, evidence.judged.length) < (is_steady ? threshold::least_gpu_cost : threshold::least_one_off_cost))
    return {};

  const GpuLoad& gpu = job.loads[worst.gpu];
  SlowGpu facts{.rank = evidence.judged.ranks[gpu.rank].rank,
                .device = gpu.shares_rank ? std::optional(gpu.device) : std::nullopt,
                .slow_gpus = accused.size(),
                .load = gpu.load(),
                .usual = gpu.load() - worst.excess,
                .slow_steps = worst.slow_steps,
                .steps = worst.steps,
                .excesses = greatest_excesses(compared_tasks(job, worst.gpu), gpu, evidence)};
  if (facts.excesses.empty()) return {};
  find_reason(gpu, job.loads[all[all.size() / 2].gpu], evidence, facts);
  std::vector<std::size_t> gpus;
  std::ranges::transform(accused, std::back_inserter(gpus), &GpuSuspect::gpu);
  Focus focus = focus_on_gpus(gpus, evidence);
  focus.function = facts.excesses.front().function;
  focus.place = facts.excesses.front().place;
  if (!is_steady) focus.window.reset();
  // The slow GPU's own extra time is useful, or else lost to what its host does.
  const bool is_of_host = facts.reason == Reason::host;
  Claim claim{{Cause::imbalance, Cause::serialisation}};
  if (const Cause own = cause_of(facts.excesses.front().doing); is_of_host && is_loss(own))
    claim.causes.insert(claim.causes.begin() + 1, own);
  const std::size_t losers = job.loads.size() - (is_of_host ? 0 : accused.size());
  return {{std::move(facts), std::move(focus), Int128{saving} * losers, saving, std::move(claim)}};
}

std::vector<Found<UnevenGpus>> UnevenGpus::find(const Evidence& evidence) {
  const Ledger& ledger = evidence.ledger;
  const double least = evidence.least_share(threshold::least_plain_loss);
  if (!evidence.gpus || evidence.gpus->facts.loads.size() < 2 || ledger.share_of(Cause::imbalance) < least) return {};
  const auto& [job, pricer] = *evidence.gpus;
  std::vector<Time> loads;
  std::ranges::transform(job.loads, std::back_inserter(loads), &GpuLoad::load);
  const auto [lightest, heaviest] = std::ranges::minmax_element(loads);
  UnevenGpus facts{.mean = ledger.span_of(std::accumulate(loads.begin(), loads.end(), Int128{0})),
                   .most = *heaviest,
                   .least = *lightest};
  const Time waiting = ledger.span_of(ledger[Cause::imbalance]);
  facts.moves = share(facts.most - facts.mean, waiting) < threshold::least_steady_part;
  const auto call = std::ranges::max_element(job.tables.collectives, {}, &CollectiveUse::exposed_waiting);
  if (call != job.tables.collectives.end()) facts.waiting_in = call->name;

  std::vector<std::size_t> heavy;
  for (std::size_t gpu = 0; gpu < loads.size() && !facts.moves; ++gpu) {
    if (share(loads[gpu], facts.mean) >= threshold::more_than_its_share) heavy.push_back(gpu);
  }
  Focus focus = focus_on_gpus(heavy, evidence);
  const auto top = static_cast<std::size_t>(heaviest - loads.begin());
  if (const auto excesses = greatest_excesses(compared_tasks(job, top), job.loads[top], evidence);
      !facts.moves && !excesses.empty())
    std::tie(focus.function, focus.place) = std::pair(excesses.front().function, excesses.front().place);
  // Loads may be even in each step, and still differ from one collective to the next.
  const Time by_step = pricer.saving(even_load(job));
  const Time saving = share(by_step, waiting) < threshold::least_steady_part && facts.moves ? waiting : by_step;
  return {{std::move(facts), std::move(focus), ledger[Cause::imbalance], saving, {{Cause::imbalance}, least}}};
}

}  // namespace ranksight
